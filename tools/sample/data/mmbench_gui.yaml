# One entry a screen. `size` is in pixels, `density` in pixels per CSS pixel.
# A target is [element id, data type, grounding type, instruction]. Questions go easy, medium, hard.
- name: files
  platform: os_windows
  app_name: stowfile
  size: [1920, 1080]
  density: 1.25
  targets:
    - [trash, icon, basic, The bin icon in the toolbar above the list of files]
    - [place-3, text, basic, The 'Downloads' entry in the left sidebar]
    - [search, text, basic, The 'Search Reports' field to the right of the address bar]
    - [parent, icon, advanced, Go to the folder that contains this one]
    - [file-7, text, advanced, Select the file that takes up the most space]
    - [thumbnails, icon, advanced, Show the files as a grid of thumbnails]
  questions:
    - question: Which file is selected?
      options: [Budget 2025.csv, Annual review.pdf, Floor plan.png, Travel policy.pdf]
      answer: B
      explanation: Its row is highlighted and the details pane shows its name.
    - question: How many PDF documents are in this folder?
      options: [One, Two, Four, Three, Five]
      answer: D
      explanation: Annual review, Office move and Travel policy are PDF documents.
      hint: Read the Type column.
    - question: If the files were sorted by size, largest first, which would come second?
      options: [Launch video.mp4, Office move.pdf, Annual review.pdf, Floor plan.png, Survey results.csv, Site photos.zip]
      answer: F
      explanation: At 63 MB the archive is smaller only than the 148 MB video.
- name: sheet
  platform: os_windows
  app_name: gridwell
  size: [2560, 1440]
  density: 2
  targets:
    - [print, icon, basic, The printer icon near the left end of the toolbar]
    - [forecast, text, basic, The sheet tab labelled 'Forecast']
    - [chart, icon, basic, The green bar chart to the right of the table]
    - [undo, icon, advanced, Take back the last change]
    - [cell-C6, text, advanced, Select the amount spent on marketing in February]
    - [filter, icon, advanced, Show only the rows that meet a condition]
  questions:
    - question: Which sheet is open?
      options: [Quarter 1, Quarter 2, Forecast, Summary]
      answer: A
      explanation: The Quarter 1 tab is highlighted at the bottom.
    - question: What does the selected cell work out?
      options: [All spending in March, Average monthly rent, Travel costs over three months, The largest expense]
      answer: C
      explanation: E4 holds =SUM(B4:D4), and row 4 is Travel.
    - question: If C4 were changed to 1,000, what would E4 show?
      options: ["2,230", "1,000", "3,230", "1,020", "2,020"]
      answer: E
      explanation: 640 + 1,000 + 380 is 2,020.
      hint: The formula bar shows how E4 is computed.
- name: calendar
  platform: os_mac
  app_name: weekloom
  size: [1440, 900]
  density: 1
  targets:
    - [light-2, icon, basic, The small yellow circle at the top left of the window]
    - [view-month, text, basic, The 'Month' segment of the view switcher]
    - [add, icon, basic, The plus sign at the left of the calendar's toolbar]
    - [next, icon, advanced, See what is planned for the following week]
    - [design-workshop, text, advanced, Open the longest event of the week]
    - [show-holidays, text, advanced, Show the one calendar that is hidden]
  questions:
    - question: Which view is the calendar in?
      options: [Day, Month, Year, Week]
      answer: D
      explanation: Week is highlighted and seven days are shown.
    - question: Which day has no events?
      options: [Sunday, Monday, Wednesday, Friday, Saturday]
      answer: A
      explanation: The column for Sunday 16 is empty.
    - question: Which event would stay visible if the Work and Personal calendars were unticked?
      options: [Dentist, Product demo, Report due, Team lunch, Budget review, Swimming]
      answer: C
      explanation: Report due is the only event in the orange of the Deadlines calendar.
      hint: An event has the colour of its calendar.
- name: editor
  platform: os_linux
  app_name: quillcode
  size: [1920, 1080]
  density: 1.25
  targets:
    - [run, icon, basic, The green triangle at the right end of the tab bar]
    - [encoding, text, basic, The 'UTF-8' label in the status bar]
    - [terminal, text, basic, The terminal panel that shows the test results]
    - [branch, icon, advanced, Open source control from the bar on the left]
    - [tree-6, text, advanced, Open the file that holds the failing test]
    - [new-terminal, icon, advanced, Start a second terminal]
  questions:
    - question: Which language is the open file written in?
      options: [Rust, Go, Python, JavaScript]
      answer: C
      explanation: The file ends in .py and the status bar says Python.
    - question: Which file has unsaved changes?
      options: [forecast.py, config.toml, storage.py, README.md, sensors.py]
      answer: E
      explanation: Its tab carries a dot.
    - question: What most likely makes the test fail?
      options: [An import is missing, The mean of an empty list is taken, WINDOW is too large, The pressure threshold is negative]
      answer: B
      explanation: With no readings, line 8 divides by a length of zero.
- name: alarms
  platform: os_ios
  app_name: wakewell
  size: [1179, 2556]
  density: 3
  targets:
    - [add, icon, basic, The orange plus sign in the top right corner]
    - [edit, text, basic, The orange 'Edit' button above the title]
    - [tab-globe, icon, basic, The globe in the bottom tab bar]
    - [switch-2, icon, advanced, Turn on the alarm for the gym]
    - [change, text, advanced, Set a different bedtime]
    - [alarm-3, text, advanced, Open the alarm that rings only on Saturday and Sunday]
  questions:
    - question: How many alarms are switched on?
      options: [Two, Three, Four, Five]
      answer: B
      explanation: The switches for 06:30, 08:45 and 13:00 are green.
    - question: Which alarm rings first on a Saturday?
      options: ["06:30", "07:15", "13:00", "18:20", None of them, "08:45"]
      answer: F
      explanation: The two earlier alarms are for weekdays only.
      hint: Each label says on which days the alarm repeats.
    - question: How much sleep does the bedtime schedule allow?
      options: [7 h 45 min, 8 h 15 min, 7 h 15 min, 6 h 45 min, 8 h 45 min]
      answer: A
      explanation: It runs from 22:45 to 06:30.
- name: home
  platform: os_android
  app_name: hearthly
  size: [1080, 2340]
  density: 3
  targets:
    - [bell, icon, basic, The bell icon at the top of the screen]
    - [kitchen, text, basic, The 'Kitchen' button in the row of rooms]
    - [device-fan, text, basic, The card for the air purifier]
    - [warmer, icon, advanced, Make the room warmer]
    - [switch-bulb, icon, advanced, Turn off only the lamp]
    - [run, text, advanced, Switch off the lights and lock the doors with one tap]
  questions:
    - question: Which room's devices are shown?
      options: [Kitchen, Bedroom, Garage, Living room]
      answer: D
      explanation: The Living room button is highlighted.
    - question: How far is the room below the temperature that is set?
      options: [9°, 3°, 10°, 13°, 22°]
      answer: B
      explanation: The thermostat is set to 22° and the room is at 19°.
    - question: Which devices would the Good night routine change?
      options: [Only the speaker, Only the floor lamp, The speaker and the air purifier, All four, The floor lamp and the patio door, None of them]
      answer: E
      explanation: It turns lights off and locks doors; the lamp is on and the door unlocked.
- name: shop
  platform: os_web
  app_name: pot_and_frond
  size: [1440, 900]
  density: 1
  targets:
    - [cart, icon, basic, The shopping cart icon in the site's header]
    - [guides, text, basic, The 'Care guides' link in the navigation bar]
    - [picture-3, icon, basic, The picture of a plant in a yellow pot]
    - [buy-4, text, advanced, Put the cheapest plant in the cart]
    - [like-5, icon, advanced, Save the best-rated plant as a favourite]
    - [pet-safe, text, advanced, List only plants that will not harm a cat]
  questions:
    - question: Which filter is applied?
      options: [Low light, Pet safe, Easy care, Small, Full sun]
      answer: C
      explanation: Only the Easy care box is ticked.
    - question: Which plant costs the most?
      options: [Rubber plant, Parlour palm, Peace lily, Cast iron plant]
      answer: D
      explanation: No other plant reaches $42.
    - question: Which pair of plants would be delivered free?
      options: [Aloe and Snake plant, Spider plant and Parlour palm, Boston fern and Peace lily, Aloe and Parlour palm, Snake plant and Boston fern, Snake plant and Parlour palm]
      answer: F
      explanation: At $53, only this pair comes to more than $50.
      hint: Read the banner at the top of the page.
- name: trains
  platform: os_web
  app_name: railwren
  size: [1920, 1080]
  density: 1.5
  targets:
    - [sign-in, text, basic, The outlined 'Sign in' button in the header]
    - [later, icon, basic, The arrow at the right end of the row of dates]
    - [continue, text, basic, The wide 'Continue to seats' button under the total]
    - [swap, icon, advanced, Travel in the opposite direction]
    - [select-3, text, advanced, Choose the fastest train]
    - [passengers, text, advanced, Add a child to the booking]
  questions:
    - question: Where does the journey end?
      options: [Northwick Cross, Alder Bay, Railwren, It is not shown]
      answer: A
      explanation: The To field says Northwick Cross.
    - question: When does the cheapest direct train leave?
      options: ["07:05", "08:12", "09:35", "11:10", "13:05"]
      answer: E
      explanation: The direct trains cost $46, $58 and $39.
    - question: With the same booking fee, what would the total be on the 08:12 train?
      options: [$31, $62, $64, $33, $66, $94]
      answer: C
      explanation: Two fares of $31 and the $2 fee make $64.
