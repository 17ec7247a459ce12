"""Destinations: places that are sent a chat's briefings and never answer.

The team chats have senders of their own. Apprise 2.5 reports only success or failure, so a flood limit looks
like a wrong key and a lost answer like an outage. It also sends WeCom plain text, counts Feishu's and
DingTalk's limits in characters, and cannot sign for Feishu.
"""
