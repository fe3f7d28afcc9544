-- The replies of `tonight` that repeat a passage, with a sample of its earlier uses, and the question of each.
WITH uses AS (
    SELECT item_id, position, passage_id, item_id IN (SELECT item_id FROM tonight) AS is_new
    FROM store.replies
    WHERE passage_id IN (SELECT passage_id FROM tonight)
    QUALIFY count(*) OVER (PARTITION BY passage_id) >= $fewest
        AND (is_new OR row_number() OVER (PARTITION BY passage_id, is_new ORDER BY item_id, position) <= 30)
),

-- The reply after a tool's error owns up to it.
explained AS (SELECT item_id, position + (sign = 'tool_error')::INT AS position FROM store.findings WHERE NOT is_reaction AND sign <> 'loop')

SELECT
    uses.*,
    agent,
    content_hash,
    list_filter(messages[:position], lambda message: message.role = 'user')[-1].content AS question,
    messages[position + 1].content AS reply,
    (item_id, position) NOT IN (SELECT (item_id, position) FROM explained) AS is_unexplained
FROM uses
JOIN (SELECT conversation_key AS item_id, * FROM store.conversations_among((SELECT list(item_id) FROM uses))) USING (item_id)
