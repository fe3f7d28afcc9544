-- The signals and findings in `wanted`, each with its conversation.
WITH found AS MATERIALIZED (
    SELECT
        wanted.*,
        s.agent, s.agent_version, s.kind, s.occurred_at, s.channel, s.is_designed, s.conversation_id,
        s.message_id, s.user_message, s.agent_response, s.comment, s.correction
    FROM store.signals AS s
    JOIN wanted USING (signal_id)
    UNION ALL BY NAME
    SELECT
        wanted.*,
        members.agent, members.agent_version, members.kind, members.occurred_at, members.unit_id AS conversation_id,
        found.message_id, found.position, found.question AS user_message, found.reply AS agent_response
    FROM store.found_exchanges((SELECT list(signal_id) FROM wanted)) AS found
    JOIN wanted ON wanted.signal_id = found.finding_id
    JOIN store.members ON members.item_id = found.finding_id
),

transcripts AS (
    SELECT agent, source_id AS conversation_id, conversation_key, messages
    FROM store.conversations_among((
        SELECT list(conversation_key) FROM store.conversation_records AS r
        SEMI JOIN found ON found.agent = r.agent AND found.conversation_id = r.source_id
    ))
    QUALIFY conversation_key = min(conversation_key) OVER (PARTITION BY agent, source_id)
),

-- Declining is how a rightful hand-off begins too, so it shows no earlier fault.
first_faults AS (
    SELECT item_id AS conversation_key, arg_min({position: position, symptom: symptom}, (position, rank)) AS first_fault
    FROM store.judged_findings
    WHERE item_id IN (SELECT conversation_key FROM transcripts)
        AND NOT is_wrong AND NOT is_excused AND symptom NOT IN ('refusal', 'missed_handoff')
    GROUP BY item_id
)

SELECT found.*, transcripts.conversation_key, transcripts.messages, first_faults.first_fault
FROM found
LEFT JOIN transcripts USING (agent, conversation_id)
LEFT JOIN first_faults USING (conversation_key)
ORDER BY signal_id
