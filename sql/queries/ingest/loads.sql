-- The loads that can say something about a production source, oldest first.
WITH eval_formats AS (
    SELECT format
    FROM store.loads
    WHERE load_id IN (
        SELECT load_id FROM store.run_records
        UNION SELECT load_id FROM store.case_records
        UNION SELECT load_id FROM store.review_records
        UNION SELECT load_id FROM store.quarantine WHERE run_id IS NOT NULL
    ) AND format IS NOT NULL
)

SELECT
    load_id, name, format, source, status, error, loaded_at, read, ignored, quarantined,
    coalesce(agents, []) AS agents,
    coalesce(columns, []) AS columns,
    digest IS NULL AND status = 'loaded' AS is_pull,
    local_day(newest_at) AS newest_day,
    store.file_family(name) AS family
FROM store.loads
WHERE status = 'failed' OR (status = 'loaded' AND format NOT IN (FROM eval_formats))
ORDER BY load_id
