-- Signals, conversations and eval cases that match $first and hold all of $others, which are in lower case with
-- plain apostrophes. Most rows may match, so text is fetched again for the page alone.
WITH items AS NOT MATERIALIZED (
    SELECT
        signal_id AS item_id, 'signal' AS item_type, kind, agent, occurred_at, agent_version,
        coalesce(conversation_id, signal_id) AS unit_id,
        concat_ws(chr(31), user_message, comment, agent_response, correction, source_id) AS texts
    FROM store.signals
    UNION ALL
    SELECT
        conversation_key, 'conversation', 'conversation', agent, occurred_at, agent_version, source_id,
        concat_ws(chr(31), list_aggr([said.content FOR said IN messages], 'string_agg', chr(31)), source_id)
    FROM store.conversations
    UNION ALL
    SELECT
        trial_id, 'trial', 'eval_case', agent, run_at, agent_version, concat_ws('/', 'case', eval_set, case_id),
        concat_ws(chr(31), input, actual, expected, case_id, list_aggr([said.content FOR said IN messages], 'string_agg', chr(31)))
    FROM store.trials
),

matching AS MATERIALIZED (
    SELECT item_id, item_type, occurred_at, hash(agent, unit_id) AS unit
    FROM items
    WHERE ($agent IS NULL OR agent = $agent) AND CASE WHEN regexp_matches(texts, $first, 'i') THEN
        len($others::VARCHAR[]) = 0
        OR list_bool_and([
            contains(CASE WHEN contains(word, '''') THEN regexp_replace(lower(texts), '[’‘ʼ＇]', '''', 'g') ELSE lower(texts) END, word)
            FOR word IN $others::VARCHAR[]
        ])
    END
),

page AS (SELECT unit, max(occurred_at) AS last_at FROM matching GROUP BY unit ORDER BY last_at DESC, unit LIMIT $limit OFFSET $offset),

-- One row for a conversation or case: its member of a pattern, if one matches.
shown AS (
    SELECT item_id, pattern_id, last_at, unit
    FROM page
    JOIN matching USING (unit)
    LEFT JOIN store.members USING (item_id)
    QUALIFY 1 = row_number() OVER (
        PARTITION BY unit ORDER BY pattern_id IS NULL, matching.item_type DESC, matching.occurred_at DESC, item_id
    )
)

SELECT
    item_id, item_type, kind, occurred_at, agent_version, pattern_id,
    string_split(texts, chr(31)) AS texts,
    (SELECT count(DISTINCT unit) FROM matching) AS total,
    (SELECT list(DISTINCT pattern_id) FROM store.members SEMI JOIN matching USING (item_id)) AS pattern_ids
FROM shown
JOIN (FROM items WHERE item_id IN (SELECT item_id FROM shown)) USING (item_id)
ORDER BY last_at DESC, unit
