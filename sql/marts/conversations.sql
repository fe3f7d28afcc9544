CREATE VIEW conversations AS
SELECT
    listed.* EXCLUDE (messages, content_hash),
    len(listed.messages) AS turns,
    findings.critical_turn,
    findings.failure_kind,
    findings.finding,
    len(findings.faults) - 1 AS cascade_turns,
    findings.item_id IS NOT NULL AS is_analysed,
    risks.risk
FROM store.all_conversations AS listed
LEFT JOIN store.conversation_findings AS findings USING (item_id)
LEFT JOIN (SELECT item_id, max(risk) AS risk FROM store.replies GROUP BY item_id) AS risks USING (item_id);
COMMENT ON VIEW conversations IS 'One row is a conversation, from production or from an eval trial.';
COMMENT ON COLUMN conversations.item_id IS 'The conversation; for an eval, the trial_id.';
COMMENT ON COLUMN conversations.origin IS 'production or eval.';
COMMENT ON COLUMN conversations.source_id IS 'The id of the conversation in its source; for an eval, the case_id.';
COMMENT ON COLUMN conversations.outcome IS 'How it ended, as its source says; for an eval, the outcome of the trial.';
COMMENT ON COLUMN conversations.turns IS 'How many messages it has, system and tool messages included.';
COMMENT ON COLUMN conversations.cascade_turns IS 'Faulty messages after the first bad reply; null if there is none.';
COMMENT ON COLUMN conversations.is_analysed IS 'False until a run has read it, when a null critical_turn means nothing yet.';
COMMENT ON COLUMN conversations.risk IS 'The highest risk among its replies.';
