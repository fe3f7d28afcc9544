CREATE VIEW turns AS
WITH spread AS (
    SELECT
        item_id,
        origin,
        source,
        source_id,
        agent,
        unnest(range(len(messages))) AS position,
        unnest(messages, max_depth := 2)
    FROM store.all_conversations
),

faults AS (
    SELECT item_id, unnest(faults, max_depth := 2) FROM store.conversation_findings
)

SELECT
    spread.*,
    findings.critical_turn,
    coalesce(spread.position = findings.critical_turn, false) AS is_critical,
    coalesce(faults.position > findings.critical_turn, false) AS is_cascade,
    CASE WHEN faults.position > findings.critical_turn THEN 'cascade' ELSE faults.kind END AS failure_kind,
    faults.text AS finding,
    replies.risk
FROM spread
LEFT JOIN store.conversation_findings AS findings USING (item_id)
LEFT JOIN faults USING (item_id, position)
LEFT JOIN store.replies USING (item_id, position);
COMMENT ON VIEW turns IS 'One row is a message of a conversation.';
COMMENT ON COLUMN turns.item_id IS 'The conversation; for an eval, the trial_id.';
COMMENT ON COLUMN turns.origin IS 'production or eval.';
COMMENT ON COLUMN turns.source_id IS 'The id of the conversation in its source; for an eval, the case_id.';
COMMENT ON COLUMN turns.position IS 'Its place in the conversation, from 0.';
COMMENT ON COLUMN turns.role IS 'system, user, assistant or tool.';
COMMENT ON COLUMN turns.content IS 'Its text, redacted.';
COMMENT ON COLUMN turns.message_id IS 'Its id in its source.';
COMMENT ON COLUMN turns.reply_to IS 'The id of the message or tool call that it answers.';
COMMENT ON COLUMN turns.sent_at IS 'When it was sent.';
COMMENT ON COLUMN turns.tool_name IS 'On the result of a tool, the tool.';
COMMENT ON COLUMN turns.tool_calls IS 'The tools that the agent called in this message.';
COMMENT ON COLUMN turns.is_critical IS 'True for the first bad reply.';
COMMENT ON COLUMN turns.is_cascade IS 'True for a later faulty message, which is not a failure of its own.';
COMMENT ON COLUMN turns.failure_kind IS 'What went wrong, on the first bad reply. It is cascade on later faulty ones.';
COMMENT ON COLUMN turns.risk IS 'On a reply with text, how likely it is to have failed, from 0 to 1.';
