# One entry a screen. Grounding and QA rows are [element id, question].
# Referring rows are [element id, description, scripted reply].
- name: takeaway
  size: [1080, 2340]
  density: 3
  grounding:
    - [scan, 右上角的扫一扫图标]
    - [kind-leaf, 蔬菜水果分类入口]
    - [coupon, 红包横幅上的“立即领取”按钮]
    - [tab-heart, 底部导航栏的收藏标签]
  qa:
    - [address, 我想换一个收货地址，应该点哪里？]
    - [shop-1, 想吃面条，应该进哪家店？]
    - [nearest, 怎样让离我近的商家排在前面？]
    - [tab-file, 在哪里查看以前点过的外卖？]
  referring:
    - [search, 搜索按钮, 搜索按钮]
    - [messages, 消息图标, 消息]
    - [filter, 筛选按钮, 销量最高]
    - [kind-cup, 奶茶咖啡分类, 这是奶茶咖啡分类的入口。]
- name: settings
  size: [1080, 2400]
  density: 3
  grounding:
    - [switch-plane, 飞行模式的开关]
    - [voice, 搜索框右侧的麦克风图标]
    - [entry-bell, 通知管理选项]
    - [more, 右上角的更多按钮]
  qa:
    - [switch-moon, 怎样把界面换成黑色背景？]
    - [entry-speaker, 来电铃声太小了，去哪里调？]
    - [entry-lock, 我想修改锁屏密码，应该点哪里？]
    - [entry-drive, 在哪里看哪些应用占的空间最多？]
  referring:
    - [back, 返回按钮, 返回按钮]
    - [switch-eye, 护眼模式开关, 深色模式开关]
    - [entry-wifi, 无线网络设置, 无线网络]
    - [entry-battery, 电池选项, 抱歉，我无法识别这个区域。]
- name: player
  size: [1080, 2412]
  density: 3
  grounding:
    - [cover, 专辑封面图片]
    - [like, 歌名右侧的爱心图标]
    - [progress, 播放进度条]
    - [previous, 上一首按钮]
  qa:
    - [next, 不想听这首了，怎么切到后面一首？]
    - [download, 怎样把这首歌存到手机里离线听？]
    - [timer, 想让音乐半小时后自动停止，点哪里？]
    - [share, 怎样把这首歌发给朋友？]
  referring:
    - [play, 播放按钮, 播放]
    - [queue, 播放列表, 菜单图标]
    - [lyrics, 歌词标签, 歌词标签]
    - [chat, 评论按钮, 查看评论的图标]
- name: ledger
  size: [720, 1600]
  density: 2
  grounding:
    - [calendar, 顶部的日历图标]
    - [budget, “调整预算”文字按钮]
    - [entry-train, 地铁支出记录]
    - [tab-card, 底部的资产标签]
  qa:
    - [record, 刚买了午饭，怎么把这笔钱记下来？]
    - [hide, 不想让旁边的人看到金额，应该点哪里？]
    - [month, 怎样查看上个月的账单？]
    - [tab-bars, 在哪里看各类支出的占比？]
  referring:
    - [search, 搜索图标, 搜索按钮]
    - [record, 记一笔按钮, 记一笔按钮]
    - [entry-card, 工资收入记录, <think>这个框位于列表的最下方，左边是]
    - [tab-list, 明细标签, 底部导航栏的明细标签]
