# `path` is platform/folder/number. `check` is the evaluator's [function, file or setting read, expected value].
# `steps` and `reward` are the scripted episode.
- path: os_windows/stowfile/1
  apps: [stowfile]
  instruction: Move Travel policy.pdf from Reports into its Archive folder.
  check: [file_exists, Documents/Reports/Archive/Travel policy.pdf, true]
  steps: 5
  reward: 1
- path: os_windows/gridwell/1
  apps: [gridwell]
  instruction: In Budget 2025, add a row that totals each month, and save the file.
  check: [cells_equal, "Budget 2025!B8:D8", [15040, 15070, 15990]]
  steps: 19
  reward: 1
- path: os_windows/gridwell/2
  apps: [gridwell]
  instruction: Turn the chart in Budget 2025 into a pie chart.
  check: [chart_type_is, Budget 2025!Quarter 1, pie]
  steps: 50
  reward: 0
- path: os_mac/weekloom/1
  apps: [weekloom]
  instruction: Move Wednesday's dentist appointment to the same time on Thursday.
  check: [event_starts_at, Personal/Dentist, "2025-03-13T15:00"]
  steps: 7
  reward: 1
- path: os_mac/weekloom/2
  apps: [weekloom]
  instruction: Make Swimming repeat every week.
  check: [event_repeats, Personal/Swimming, weekly]
  steps: 12
  reward: 0
- path: os_linux/quillcode/1
  apps: [quillcode]
  instruction: Set the editor's indentation to two spaces.
  check: [setting_equals, editor.indent, 2]
  steps: 4
  reward: 1
- path: os_linux/quillcode/2
  apps: [quillcode]
  instruction: Fix mean_temperature so that all the tests pass.
  check: [tests_pass, weather-station/tests, true]
  steps: 27
  reward: 1
- path: os_android/hearthly/1
  apps: [hearthly]
  instruction: Set the living room thermostat to 20 degrees.
  check: [setting_equals, living_room.thermostat, 20]
  steps: 3
  reward: 1
- path: os_android/hearthly/2
  apps: [hearthly]
  instruction: Lock the patio door and dim the floor lamp to 20%.
  check: [share_of_settings_equal, living_room, {patio_door: locked, floor_lamp: 20}]
  steps: 9
  reward: 0.5
- path: os_web/pot_and_frond/1
  apps: [pot_and_frond]
  instruction: Put two of the cheapest plant in the cart.
  check: [cart_equals, cart, {Aloe: 2}]
  steps: 6
  reward: 1
- path: os_web/railwren/1
  apps: [railwren]
  instruction: Select the cheapest direct train from Alder Bay to Northwick Cross on 14 March.
  check: [field_equals, journey.departs, "2025-03-14T13:05"]
  steps: 11
  reward: 1
- path: os_web/railwren/2
  apps: [railwren]
  instruction: Reserve two seats at a table on the 07:05 train.
  check: [field_equals, journey.table_seats, 2]
  steps: 34
  reward: 0
- path: os_windows/multi_app/1
  apps: [stowfile, gridwell]
  instruction: Find the size of the largest file in Reports and enter it, in MB, in cell A10 of Budget 2025.
  check: [cells_equal, Budget 2025!A10, [148]]
  steps: 14
  reward: 1
- path: os_mac/multi_app/1
  apps: [weekloom, notes]
  instruction: Copy the titles of Friday's events into a new note called Friday.
  check: [note_contains, Friday, [Team lunch, Product demo]]
  steps: 50
  reward: 0
- path: os_linux/multi_app/1
  apps: [quillcode, terminal]
  instruction: Look up WINDOW in forecast.py and write its value to window.txt from a terminal.
  check: [file_text_equals, window.txt, "24"]
  steps: 22
  reward: 1
- path: os_android/multi_app/1
  apps: [clock, hearthly]
  instruction: Schedule the heating for half an hour before the first weekday alarm.
  check: [setting_equals, routines.heating.start, "06:00"]
  steps: 18
  reward: 0
- path: os_web/multi_app/1
  apps: [railwren, webmail]
  instruction: Find when the fastest train on 14 March arrives and save the time in a draft email.
  check: [draft_contains, drafts, "11:33"]
  steps: 31
  reward: 1
- path: os_web/multi_app/2
  apps: [pot_and_frond, webmail]
  instruction: Put the plant recommended in the latest email in the cart.
  check: [cart_equals, cart, {Peace lily: 1}]
  steps: 8
  reward: 0
