-- For each pattern with a cause: the words to quote in its title. The ones that it has stay while a member shows them.
-- For the causes in $by_subject that is what was asked, since the evidence is much the same in any such failure.
WITH shown AS (
    SELECT members.pattern_id, members.unit_id, findings.evidence, findings.question, findings.confidence, members.cause
    FROM store.members
    JOIN store.findings ON findings.finding_id = members.item_id
    UNION ALL
    SELECT members.pattern_id, members.unit_id, findings.evidence, findings.question, findings.confidence, members.cause
    FROM store.members
    JOIN store.findings USING (item_id, cause)
),

counted AS (
    SELECT
        pattern_id,
        CASE WHEN list_contains($by_subject, cause) THEN trim(regexp_replace(question, '\s+', ' ', 'g')) ELSE evidence END AS words,
        count(DISTINCT unit_id) AS units,
        max(confidence) AS confidence,
        bool_or(words = patterns.subject) AS is_quoted
    FROM shown
    JOIN store.patterns USING (pattern_id, cause)
    WHERE words <> '' AND patterns.agent = $agent
    GROUP BY pattern_id, words
)

SELECT
    pattern_id,
    -- Common, sure, and short enough to be quoted whole.
    first(
        words ORDER BY units * confidence ** 4 * CASE WHEN is_quoted THEN 2 ELSE 1 END / greatest(length(words), 70) DESC,
        abs(length(words) - 45), words
    ) AS quote
FROM counted
GROUP BY pattern_id
