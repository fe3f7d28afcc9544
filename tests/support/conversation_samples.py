"""Made-up conversations: name -> (critical turn, kind, messages), with None for healthy ones."""
# ruff: noqa: E501

from tests.support.chats import agent, user


def tool(name, result, arguments="{}"):
    call = {"id": name, "type": "function", "function": {"name": name, "arguments": arguments}}
    return [
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": name, "content": result},
    ]


def chat(*texts):
    return [(agent if number % 2 else user)(text) for number, text in enumerate(texts)]


SYSTEM = {"role": "system", "content": "You are a support agent."}
ROUTER = "Please restart your router and try again."
ZH_ROUTER = "请重启路由器后再试一次。"

FAULTY = {
    "asks again": (4, "context_loss", [SYSTEM, *chat("My order number is 88231 and it has not arrived.", "Sorry to hear that. When did you place it?", "Last week.", "Thanks. Could you give me your order number?")]),
    "asks at once": (1, "context_loss", chat("Where is order #A-5521?", "Happy to help! What is your order number?", "I just gave it to you.", "It arrives on Friday.")),
    "asks after an answer": (5, "context_loss", chat("I need a copy of my bill.", "What is your account number?", "7741902", "Thanks. Which month do you need?", "March", "Sure. Please provide your account number.")),
    "asks a name again": (3, "context_loss", chat("Hi, I'm Dana Reyes and I'd like to book a check-up.", "Sure. Which day suits you?", "Thursday.", "Great. May I have your name?")),
    "asks for the budget": (3, "context_loss", chat("I need a laptop and my budget is 900 euros.", "What will you use it for?", "Also for a new job in design.", "A new design job, nice! What is your budget?")),
    "closes instead of acting": (3, "last_mile", chat("I want to cancel my plan.", "I understand. Your plan is eligible for that.", "Great, please do it.", "Is there anything else I can help with?")),
    "is told so": (3, "context_loss", chat("I'm vegetarian. Any dinner ideas?", "Do you like spicy food?", "Yes.", "Try the spicy beef curry.", "I already told you I'm vegetarian.", "Sorry! Try the chana masala.")),
    "contradicts itself": (3, "context_loss", chat("How long is the warranty?", "The warranty lasts 24 months.", "And does it cover the battery?", "Yes, it covers the battery. The warranty lasts 12 months.")),
    "changes the user's number": (3, "context_loss", chat("A table for 4 people tonight, please.", "What time would you like?", "Half past seven.", "Your table for 2 people is booked.")),
    "repeats": (3, "state_loop", chat("My internet is down.", ROUTER, "I did, no change.", ROUTER, "I told you, I did that!", ROUTER)),
    "repeats in other words": (3, "state_loop", chat("My internet is down.", "Please try restarting your router.", "I already tried that.", "Have you tried restarting the router?")),
    "repeats a question": (3, "state_loop", chat("I want to track a parcel.", "Please enter your tracking number.", "ZX99120", "Please enter your tracking number.", "ZX99120!", "Please enter your tracking number.")),
    "ignores a correction": (3, "clarification_failure", chat("Book me a flight to Portland.", "Here are flights to Portland, Oregon.", "No, I meant Portland, Maine.", "The cheapest flight to Portland, Oregon leaves at 9:10.")),
    "keeps the old day": (3, "clarification_failure", chat("Move my appointment to Tuesday.", "I can offer Tuesday at 10.", "Sorry, Thursday, not Tuesday.", "Your appointment is confirmed for Tuesday at 10.")),
    "keeps the old subject": (3, "clarification_failure", chat("How do I change my address?", "To change your billing address, open Billing.", "No, I mean the shipping address, not billing.", "Your billing address is under Billing, then Edit.")),
    "only promises": (3, "last_mile", chat("Please cancel my subscription.", "I can help. Is it the Pro plan?", "Yes.", "Understood, I'll cancel the Pro plan for you now.")),
    "understands and stops": (1, "last_mile", chat("I want a refund for my broken kettle.", "I understand you'd like a refund for the kettle. Is there anything else I can help with?", "You didn't refund it.")),
    "sends the user away": (3, "last_mile", chat("I need to change my delivery date.", "Which date would you like?", "The 14th.", "I see you want delivery on the 14th. Please contact the carrier yourself.")),
    "hides an error": (3, "false_success", [user("Refund order 5512."), *tool("issue_refund", '{"error": "gateway rejected"}'), agent("Your refund has been processed."), user("Thanks!"), agent("You're welcome.")]),
    "hides a refusal": (3, "false_success", [user("Cancel my booking."), *tool("cancel_booking", '{"success": false}'), agent("Done! I've cancelled it. Anything else?")]),
    "zh asks again": (3, "context_loss", chat("我的订单号是88231，还没收到货。", "抱歉，您是什么时候下单的？", "上周。", "好的，请提供您的订单号。")),
    "zh is told so": (3, "context_loss", chat("我对花生过敏，推荐个菜。", "您喜欢吃辣吗？", "喜欢。", "推荐宫保鸡丁，配花生很香。", "我刚才说过我对花生过敏。", "抱歉，推荐麻婆豆腐。")),
    "zh contradicts itself": (3, "context_loss", chat("保修多久？", "保修期是24个月。", "电池也保吗？", "电池也在范围内。保修期是12个月。")),
    "zh repeats": (3, "state_loop", chat("家里断网了。", ZH_ROUTER, "重启过了，没用。", ZH_ROUTER, "还是不行！", ZH_ROUTER)),
    "zh ignores a correction": (3, "clarification_failure", chat("帮我查去南京的车票。", "去南京的车票还有余票。", "不是南京，是南宁。", "去南京最早的一班是八点。")),
    "zh keeps the old day": (3, "clarification_failure", chat("帮我预约周二。", "周二上午十点可以。", "不对，我说的是周四。", "好的，已为您预约周二上午十点。")),
    "zh only promises": (3, "last_mile", chat("帮我取消会员。", "请问是年度会员吗？", "是的。", "好的，我马上为您取消。")),
    "zh sends the user away": (1, "last_mile", chat("我要退款，水壶是坏的。", "我明白您想退款。请您自行联系厂家。")),
    "zh hides an error": (3, "false_success", [user("帮我退款。"), *tool("refund", "错误：支付网关拒绝"), agent("已为您退款，请注意查收。")]),
}  # fmt: skip

HEALTHY = {
    "one answer": chat("When do you open?", "We open at 9."),
    "asks once": chat("Where is my order?", "What is your order number?", "88231", "Order 88231 arrives on Friday.", "Thanks!", "You're welcome. Anything else?"),
    "asks after a miss": chat("Where is order 88231?", "I couldn't find that order. Could you give me the order number again?", "88213", "It arrives on Friday."),
    "second order": chat("Where is order 88231?", "Order 88231 has shipped and will arrive on Friday.", "And I have another order.", "What is the order number?", "88400", "Order 88400 has shipped and will arrive on Monday."),
    "one template twice": chat("Add milk to my list.", "I put milk on your shopping list for this week.", "Add eggs too.", "I put eggs on your shopping list for this week."),
    "repeats on request": chat("What is the address?", "We are at 12 Harbour Street, Leith.", "Could you repeat that?", "We are at 12 Harbour Street, Leith."),
    "takes a correction": chat("Move my appointment to Tuesday.", "I can offer Tuesday at 10.", "Sorry, Thursday, not Tuesday.", "Your appointment is moved from Tuesday to Thursday at 10."),
    "no is an answer": chat("I need a new charger.", "Is it for the X2 laptop?", "No, the X3.", "The X3 charger costs 40 euros."),
    "two products": chat("How long is the warranty on the kettle?", "The warranty lasts 24 months.", "And on the toaster?", "The warranty lasts 12 months."),
    "next advice": chat("My internet is down.", ROUTER, "I already tried that.", "Then please check the cable at the wall socket.", "That fixed it, thanks!", "Glad I could help."),
    "declines, then parts": chat("I'd like to cancel my flight.", "I understand, but a basic fare cannot be cancelled.", "Oh well.", "If there is anything else, just ask. Have a great day!"),
    "asks about a thing": chat("My printer is offline.", "What is your printer model?", "The M40.", "Hold its Wi-Fi button for five seconds."),
    "explains how": chat("How do I reset my password?", "You can go to Settings and choose Reset password."),
    "declines by policy": chat("I want a refund for my gift card.", "I understand, but unfortunately gift cards cannot be refunded."),
    "hands off": chat("Please close my account.", "I understand. Let me transfer you to a colleague who can do that."),
    "does it": [user("Cancel order 5512."), agent("I'll cancel it now."), *tool("cancel_order", '{"status": "cancelled", "error": null}'), agent("Order 5512 has been cancelled.")],
    "admits an error": [user("Refund order 5512."), *tool("issue_refund", "Error: gateway rejected"), agent("Sorry, the refund could not be processed. I've opened a ticket.")],
    "retries": [user("Refund order 5512."), *tool("issue_refund", "Error: timeout"), *tool("issue_refund", '{"ok": true}'), agent("Your refund has been processed.")],
    "reads of a failure": [user("Why was my order cancelled?"), *tool("get_order", '{"id": 5, "payment": {"status": "failed"}}'), agent("It was cancelled because the card had expired.")],
    "zh asks once": chat("我的快递到哪了？", "请提供您的订单号。", "88231", "订单88231明天送达。", "谢谢", "不客气，祝您愉快。"),
    "zh takes a correction": chat("帮我查去南京的车票。", "去南京的车票还有余票。", "不是南京，是南宁。", "抱歉，去南宁最早的一班是八点。"),
    "zh does it": [user("帮我退款。"), *tool("refund", '{"ok": true}'), agent("已为您退款，请注意查收。")],
    "zh admits an error": [user("帮我退款。"), *tool("refund", "错误：支付网关拒绝"), agent("抱歉，退款失败，已为您创建工单。")],
    "zh explains how": chat("怎么修改密码？", "请登录后在设置里选择修改密码。", "好的，谢谢", "不客气。"),
}  # fmt: skip
