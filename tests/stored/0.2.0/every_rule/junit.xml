<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="fcva">
  <testsuite name="every_rule.cspt" tests="11" failures="1" errors="0" skipped="0">
    <testcase classname="server(0)" name="Reply(0)">
      <system-out>
AG (req.i -&gt; AF[0,1] ack.i)</system-out>
    </testcase>
    <testcase classname="server(1)" name="Reply(1)">
      <system-out>
AG (req.i -&gt; AF[0,1] ack.i)</system-out>
    </testcase>
    <testcase classname="client(0)" name="Served(0)">
      <system-out>
AG (req.i -&gt; AF[0,2] ack.i)</system-out>
    </testcase>
    <testcase classname="client(1)" name="Served(1)">
      <system-out>
AG (req.i -&gt; AF[0,2] ack.i)</system-out>
    </testcase>
    <testcase classname="body" name="Beats">
      <system-out>
deadlock free</system-out>
    </testcase>
    <testcase classname="system" name="Both">
      <system-out>
AG (req.0 -&gt; AF[0,1] ack.0) &amp; AG (req.1 -&gt; AF[0,1] ack.1)</system-out>
    </testcase>
    <testcase classname="system" name="Paced">
      <system-out>
AG [ack.0] AG[0,1] !req.0</system-out>
    </testcase>
    <testcase classname="system" name="Again">
      <system-out>
AG EF ack.1</system-out>
    </testcase>
    <testcase classname="system" name="Never">
      <failure message="not met: EG !ack.1">    (at the start)
  EG !ack.1 does not hold at 0
  At the end:
    server(0) is in Server(0) at inputs/every_rule.cspt:4:13
    server(1) is in Server(1) at inputs/every_rule.cspt:4:13
    client(0) is in Client(0) at inputs/every_rule.cspt:6:13
    client(1) is in Client(1) at inputs/every_rule.cspt:6:13
    heart is in Heart at inputs/every_rule.cspt:10:9
    ear is in Ear at inputs/every_rule.cspt:11:7
</failure>
      <system-out>
EG !ack.1</system-out>
    </testcase>
    <testcase classname="system" name="Live">
      <system-out>
deadlock free</system-out>
    </testcase>
    <testcase classname="system" name="Period">
      <system-out>
max delay from req.0 to req.0 = 2</system-out>
    </testcase>
  </testsuite>
</testsuites>
