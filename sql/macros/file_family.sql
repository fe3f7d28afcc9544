-- Exports of one kind differ in name only by their dates and copy numbers.
CREATE MACRO store.file_family(name) AS regexp_replace(lower(name), '[0-9()_ .-]+', '', 'g');
