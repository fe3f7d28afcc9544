-- A sample of what the agent's users ask, failed or not: the newest conversations, and votes that came without one.
WITH newest AS (
    SELECT conversation_key, source_id
    FROM store.conversations
    -- Open WebUI exports only the chats that were rated, which then count as votes.
    WHERE agent = $agent AND occurred_at <= $as_of AND source <> 'open_webui'
    ORDER BY occurred_at DESC, conversation_key
    LIMIT $most
),

chats AS (
    SELECT source_id AS unit_id, unnest(list_filter(messages, lambda message: message.role = 'user')[:4]).content AS question
    FROM store.conversations_among((SELECT list(conversation_key) FROM newest))
),

votes AS (
    SELECT coalesce(conversation_id, signal_id) AS unit_id, user_message AS question, kind, occurred_at
    FROM store.signals
    WHERE agent = $agent AND is_counted AND occurred_at <= $as_of AND kind IN ('thumbs_up', 'thumbs_down')
        AND user_message IS NOT NULL
    ORDER BY occurred_at DESC, signal_id
    LIMIT $most
),

failed AS (SELECT unit_id FROM store.members WHERE agent = $agent AND item_type <> 'trial')

SELECT unit_id, question, unit_id IN (FROM failed) AS has_failed FROM chats
UNION ALL
SELECT unit_id, question, kind = 'thumbs_down' FROM votes
ORDER BY ALL
