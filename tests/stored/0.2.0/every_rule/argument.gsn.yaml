module:
  name: fcva
  brief: Evidence from checking a timed model

G_Model:
  text: "Each stated requirement has a recorded verdict (9 passed, 1 failed, 1 measured). It is NOT shown that the model meets them all."
  inContextOf: [C_Model]
  supportedBy: [S_Model]

C_Model:
  text: "The model every_rule.cspt (SHA-256 f8be2445f7a0...), checked by fcva 0.2.0. The tool is not qualified."

S_Model:
  text: "Argue over each requirement and contract."
  supportedBy: [G_1, G_2, G_3, G_4, G_5, G_6, G_7, G_8, G_9, G_10, G_11]

G_1:
  text: "Reply(0): AG (req.i -> AF[0,1] ack.i)"
  url: "report.html#result-1"
  supportedBy: [S_1]

S_1:
  text: "It holds of the component alone, and so on every run of the system."
  supportedBy: [Sn_0, G_Condition6]

Sn_0:
  text: "T(Reply(0)) [T= server(0)"
  url: "report.html#check-1"

G_Condition6:
  text: "Side condition: timelock-free"
  url: "report.html#condition-6"
  supportedBy: [S_Condition6]

S_Condition6:
  text: "Time can go on in each group of connected components, and so in all together."
  supportedBy: [Sn_13, Sn_14, Sn_15]

Sn_13:
  text: "no timelock in server(0) || client(0)"
  url: "report.html#check-14"

Sn_14:
  text: "no timelock in server(1) || client(1)"
  url: "report.html#check-15"

Sn_15:
  text: "no timelock in heart || ear"
  url: "report.html#check-16"

G_2:
  text: "Reply(1): AG (req.i -> AF[0,1] ack.i)"
  url: "report.html#result-2"
  supportedBy: [S_2]

S_2:
  text: "It holds of the component alone, and so on every run of the system."
  supportedBy: [Sn_2, G_Condition6]

Sn_2:
  text: "T(Reply(1)) [T= server(1)"
  url: "report.html#check-3"

G_3:
  text: "Served(0): AG (req.i -> AF[0,2] ack.i)"
  url: "report.html#result-3"
  supportedBy: [S_3]

S_3:
  text: "Every trace that breaks it breaks a claim that is proved or assumed."
  supportedBy: [Sn_4, G_1, G_Condition6]

Sn_4:
  text: "T(Served(0)) [T= any process, within Reply(0)"
  url: "report.html#check-5"

G_4:
  text: "Served(1): AG (req.i -> AF[0,2] ack.i)"
  url: "report.html#result-4"
  supportedBy: [S_4]

S_4:
  text: "Every trace that breaks it breaks a claim that is proved or assumed."
  supportedBy: [Sn_5, G_2, G_Condition6]

Sn_5:
  text: "T(Served(1)) [T= any process, within Reply(1)"
  url: "report.html#check-6"

G_5:
  text: "Beats: deadlock free"
  url: "report.html#result-5"
  supportedBy: [S_5]

S_5:
  text: "The components named can always go on, and the others do not stop time."
  supportedBy: [Sn_6, G_Condition6]

Sn_6:
  text: "no deadlock in heart || ear"
  url: "report.html#check-7"

G_6:
  text: "Both: AG (req.0 -> AF[0,1] ack.0) & AG (req.1 -> AF[0,1] ack.1)"
  url: "report.html#result-6"
  supportedBy: [S_6]

S_6:
  text: "Every trace that breaks it breaks a claim that is proved or assumed."
  supportedBy: [Sn_7, G_1, G_2, G_Condition6]

Sn_7:
  text: "T(Both) [T= any process, within Reply(0) || Reply(1)"
  url: "report.html#check-8"

G_7:
  text: "Paced: AG [ack.0] AG[0,1] !req.0"
  url: "report.html#result-7"
  supportedBy: [S_7]

S_7:
  text: "The components that matter were minimised and composed."
  supportedBy: [Sn_8, G_Condition6]

Sn_8:
  text: "T(Paced) [T= server(0) || client(0)"
  url: "report.html#check-9"

G_8:
  text: "Again: AG EF ack.1"
  url: "report.html#result-8"
  supportedBy: [S_8]

S_8:
  text: "The components that matter were minimised and composed."
  supportedBy: [Sn_9, G_Condition6]

Sn_9:
  text: "Again holds of server(1) || client(1)"
  url: "report.html#check-10"

G_9:
  text: "Never [FAILS]: EG !ack.1"
  url: "report.html#result-9"
  undeveloped: true

G_10:
  text: "Live: deadlock free"
  url: "report.html#result-10"
  supportedBy: [S_10]

S_10:
  text: "The components named can always go on, and the others do not stop time."
  supportedBy: [Sn_11, G_3, G_Condition6]

Sn_11:
  text: "no deadlock in client(0), within Served(0)"
  url: "report.html#check-12"

G_11:
  text: "Period: max delay from req.0 to req.0 = 2"
  url: "report.html#result-11"
  supportedBy: [S_11]

S_11:
  text: "The components that matter were minimised and composed."
  supportedBy: [Sn_12, G_Condition6]

Sn_12:
  text: "Period measured on server(0) || client(0)"
  url: "report.html#check-13"
