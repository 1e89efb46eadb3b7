module:
  name: fcva
  brief: Evidence from checking a timed model

G_Model:
  text: "The model meets every stated requirement. (6 passed, 1 measured)"
  inContextOf: [C_Model, A_Model1, A_Model2, A_Model3, A_Model4]
  supportedBy: [S_Model]

C_Model:
  text: "The model crossing.uml (SHA-256 c042be6bff79...), checked by fcva 0.2.0. The tool is not qualified."

A_Model1:
  text: "A run-to-completion step takes no time, unless the model block or a sleep says so."
  url: "report.html#assumption-1"

A_Model2:
  text: "Every assignment to threads is covered. Each thread has a processor when it needs one. Messages from different senders reach a queue in the order in which they were sent, unless its thread is busy."
  url: "report.html#assumption-2"

A_Model3:
  text: "Each queue has 8 places for each priority, and a message waits no time at its head."
  url: "report.html#assumption-3"

A_Model4:
  text: "At most 4 timers run at once on a port."
  url: "report.html#assumption-4"

S_Model:
  text: "Argue over each requirement and contract."
  supportedBy: [G_1, G_2, G_3, G_4, G_5, G_6, G_7]

G_1:
  text: "Lowers: REQ-2 The gate is told to close at most 5 s after the warning starts — AG (@Warning -> AF[0,5s] barrier!lower)"
  url: "report.html#result-1"
  supportedBy: [S_1]

S_1:
  text: "It holds of the component alone, and so on every run of the system."
  supportedBy: [Sn_0, G_Condition6, G_Condition7]

Sn_0:
  text: "T(Lowers) [T= controller"
  url: "report.html#check-1"

G_Condition6:
  text: "Side condition: timelock-free"
  url: "report.html#condition-6"
  supportedBy: [S_Condition6]

S_Condition6:
  text: "Time can go on in each group of connected components, and so in all together."
  supportedBy: [Sn_10]

Sn_10:
  text: "no timelock in 6 components"
  url: "report.html#check-11"

G_Condition7:
  text: "Side condition: bounds-respected"
  url: "report.html#condition-7"
  supportedBy: [S_Condition7]

S_Condition7:
  text: "The components that matter were minimised and composed."
  supportedBy: [Sn_11]

Sn_11:
  text: "no bound is exceeded in 6 components"
  url: "report.html#check-12"

G_2:
  text: "Undisturbed: REQ-4 No command follows `lower` within 10 s — AG [command?lower] AG[0,10s] !(command?lower | command?raise)"
  url: "report.html#result-2"
  supportedBy: [S_2]

S_2:
  text: "The components that matter were minimised and composed."
  supportedBy: [Sn_4, G_Condition6, G_Condition7]

Sn_4:
  text: "T(Undisturbed) [T= 6 components"
  url: "report.html#check-5"

G_3:
  text: "Closes: REQ-3 The gate is closed at most 10 s after it is told to close — AG (command?lower -> AF[0,10s] @Closed)"
  url: "report.html#result-3"
  supportedBy: [S_3]

S_3:
  text: "It holds of the component alone, and so on every run of the system."
  supportedBy: [Sn_5, G_Condition6, G_Condition7]

Sn_5:
  text: "T(Closes) [T= gate"
  url: "report.html#check-6"

G_4:
  text: "Safe: REQ-1 The gate is closed whenever a train is on the crossing — AG (track@OnCrossing -> gate@Closed)"
  url: "report.html#result-4"
  supportedBy: [S_4]

S_4:
  text: "The components that matter were minimised and composed."
  supportedBy: [Sn_6, G_Condition6, G_Condition7]

Sn_6:
  text: "T(Safe) [T= 6 components"
  url: "report.html#check-7"

G_5:
  text: "Reopens: REQ-5 The gate starts to rise as soon as the train has left — AG (track.detectors!clear -> AF[0,0] gate@Raising)"
  url: "report.html#result-5"
  supportedBy: [S_5]

S_5:
  text: "The components that matter were minimised and composed."
  supportedBy: [Sn_7, G_Condition6, G_Condition7]

Sn_7:
  text: "T(Reopens) [T= 6 components"
  url: "report.html#check-8"

G_6:
  text: "Live: deadlock free"
  url: "report.html#result-6"
  supportedBy: [S_6]

S_6:
  text: "The components named can always go on, and the others do not stop time."
  supportedBy: [Sn_8, G_Condition6, G_Condition7]

Sn_8:
  text: "no deadlock in 6 components"
  url: "report.html#check-9"

G_7:
  text: "Margin: min delay from gate.command!closed to track.detectors!clear = 11 s"
  url: "report.html#result-7"
  supportedBy: [S_7]

S_7:
  text: "The components that matter were minimised and composed."
  supportedBy: [Sn_9, G_Condition6, G_Condition7]

Sn_9:
  text: "Margin measured on 6 components"
  url: "report.html#check-10"
