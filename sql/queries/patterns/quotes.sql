-- For each pattern with a cause: the evidence to quote in its title. The one that it has stays while a member shows it.
WITH shown AS (
    SELECT members.pattern_id, members.unit_id, findings.evidence, findings.confidence, members.cause
    FROM store.members
    JOIN store.findings ON findings.finding_id = members.item_id
    UNION ALL
    SELECT members.pattern_id, members.unit_id, findings.evidence, findings.confidence, members.cause
    FROM store.members
    JOIN store.findings USING (item_id, cause)
),

counted AS (
    SELECT pattern_id, evidence, count(DISTINCT unit_id) AS units, max(confidence) AS confidence, evidence = patterns.subject AS is_quoted
    FROM shown
    JOIN store.patterns USING (pattern_id, cause)
    WHERE evidence <> '' AND patterns.agent = $agent
    GROUP BY ALL
)

SELECT
    pattern_id,
    first(evidence ORDER BY units * confidence ** 4 * CASE WHEN is_quoted THEN 2 ELSE 1 END DESC, confidence DESC, abs(length(evidence) - 45), evidence) AS quote
FROM counted
GROUP BY pattern_id
