-- Failed checks that still stand: those that hold a load back, and the warnings of the last load that each
-- check judged. A load that was too small to judge therefore clears nothing.
WITH checked AS (
    SELECT
        validations.*, name, source, status, error, loaded_at, coalesce(agents, []) AS agents,
        digest IS NULL AS is_pull,
        coalesce(stream_id::VARCHAR, store.file_family(name) || agents::VARCHAR) AS series
    FROM store.validations
    JOIN store.loads USING (load_id)
),

latest AS (
    FROM checked
    WHERE status = 'loaded'
    QUALIFY rank() OVER (PARTITION BY series, records, agent, check_name ORDER BY day DESC, loaded_at DESC) = 1
)

FROM checked WHERE status = 'failed' AND outcome = 'halted'
UNION ALL
FROM latest
WHERE outcome = 'warned'
    AND load_id::VARCHAR NOT IN (SELECT subject_id FROM store.standing_decisions WHERE subject = 'load' AND field = 'accepted')
ORDER BY load_id, check_name, subject
