-- The series of earlier loads that this load may continue, the latest first.
WITH named AS (
    SELECT *, CASE WHEN digest IS NULL THEN name ELSE store.file_family(name) END AS family FROM store.loads
),

measured AS (
    SELECT load_id, stream_id, max(day) AS day, list(subject) FILTER (hits > 0) AS kinds
    FROM store.load_measures
    WHERE records = $records AND agent IS NOT DISTINCT FROM $agent AND load_id <> $load
    GROUP BY load_id, stream_id
)

SELECT
    stream_id,
    bool_or(earlier.family = this.family) AS has_same_name,
    list_distinct(flatten(list(earlier.columns))) AS columns,
    list_distinct(flatten(list(kinds))) AS kinds,
    max(day) AS last_day,
    arg_max(earlier.load_id, (day, earlier.loaded_at)) AS last_load_id
FROM measured
JOIN named AS earlier USING (load_id)
JOIN named AS this
    ON this.load_id = $load AND this.format = earlier.format AND (this.digest IS NULL) = (earlier.digest IS NULL)
WHERE earlier.status IN ('loaded', 'superseded')
GROUP BY stream_id
ORDER BY max(earlier.loaded_at) DESC
