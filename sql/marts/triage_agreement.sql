CREATE VIEW triage_agreement AS
WITH reviewed AS (
    -- What was suggested when the person decided, which later evidence may have changed since.
    SELECT
        split_part(suggestion.value, '/', 1) AS suggested_bucket,
        split_part(suggestion.value, '/', 2) AS suggested_subtype,
        split_part(suggestion.value, '/', 3) AS confidence,
        split_part(suggestion.value, '/', 4) = 'model' AS is_by_model,
        split_part(decision.value, '/', 1) AS bucket,
        split_part(decision.value, '/', 2) AS subtype
    FROM store.latest_decisions AS decision
    JOIN store.latest_decisions AS suggestion USING (subject, subject_id)
    WHERE subject = 'failure' AND decision.field = 'root_cause' AND suggestion.field = 'suggested'
)

SELECT
    suggested_bucket,
    suggested_subtype,
    confidence,
    is_by_model,
    count(*) AS reviewed,
    count(*) FILTER (bucket = suggested_bucket) AS upheld,
    count(*) FILTER (subtype = suggested_subtype) AS subtype_upheld,
    count(*) FILTER (bucket = suggested_bucket) / count(*) AS upheld_rate
FROM reviewed
GROUP BY suggested_bucket, suggested_subtype, confidence, is_by_model;
COMMENT ON VIEW triage_agreement IS 'One row is a kind of suggestion, and how often people upheld it.';
COMMENT ON COLUMN triage_agreement.is_by_model IS 'True where the judge decided the suggestion.';
COMMENT ON COLUMN triage_agreement.reviewed IS 'Distinct failures that a person decided on. Carried decisions do not count.';
COMMENT ON COLUMN triage_agreement.upheld IS 'Those on which the person agreed whose fault it is.';
COMMENT ON COLUMN triage_agreement.subtype_upheld IS 'Those whose root cause the person kept too.';
COMMENT ON COLUMN triage_agreement.upheld_rate IS 'upheld / reviewed.';
