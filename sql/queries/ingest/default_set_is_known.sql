-- Whether a verdict or a person's decision has named the agent's set `default`, which must then keep its name.
SELECT
    EXISTS (FROM store.verdicts WHERE agent = $agent AND list_contains(sets::JSON ->> '$[*].name', 'default'))
    OR EXISTS (
        FROM store.decisions
        WHERE subject IN ('waiver', 'retirement', 'acceptance') AND subject_id = $agent AND starts_with(field, '["default"')
    )
