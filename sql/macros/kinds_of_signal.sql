-- Aggregates a conversation's members into the kinds of signal that it has.
CREATE MACRO store.kinds_among(kind) AS {
    'thumbs_down': bool_or(kind = 'thumbs_down'),
    'escalation': bool_or(kind = 'escalation'),
    'override': bool_or(kind = 'override'),
    'ticket': bool_or(kind = 'ticket'),
    'comment': bool_or(kind = 'comment')
};

-- Aggregates conversations into how many have each kind.
CREATE MACRO store.counts_by_kind(kinds) AS {
    'thumbs_down': count(*) FILTER (kinds['thumbs_down']),
    'escalation': count(*) FILTER (kinds['escalation']),
    'override': count(*) FILTER (kinds['override']),
    'ticket': count(*) FILTER (kinds['ticket']),
    'comment': count(*) FILTER (kinds['comment'])
};
