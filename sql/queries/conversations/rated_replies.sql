-- The stored reply that each `wanted` signal is about: by its id, else by its words.
-- `is_named` is false if the signal has neither, and so is about the whole conversation.
WITH pointing AS (
    SELECT signal_id, agent, conversation_id, message_id, agent_response, user_message
    FROM store.signals SEMI JOIN wanted USING (signal_id)
),

turns AS (
    SELECT
        conversation_key, agent, source_id AS conversation_id,
        unnest(range(len(messages))) AS position, unnest(messages) AS turn
    FROM store.conversations_among((
        SELECT list(conversation_key) FROM store.conversation_records AS records
        SEMI JOIN pointing ON pointing.agent = records.agent AND pointing.conversation_id = records.source_id
    ))
),

replies AS (
    SELECT *, lag(turn.content) OVER (PARTITION BY conversation_key ORDER BY position) AS before
    FROM turns
    QUALIFY turn.role = 'assistant'
)

SELECT
    signal_id,
    conversation_key AS item_id,
    position,
    coalesce(turn.message_id = pointing.message_id OR turn.content = agent_response, false) AS is_named
FROM pointing
JOIN replies USING (agent, conversation_id)
QUALIFY row_number() OVER (
    PARTITION BY signal_id
    ORDER BY (turn.message_id = pointing.message_id) IS TRUE DESC, is_named DESC, (before = user_message) IS TRUE DESC,
        position DESC, conversation_key
) = 1
