-- Format 2.

-- The field tables from which problem_fields and each operation's views were last built, as text.
-- gfxtune builds them again when its own differ, so a new field or operation needs no migration.
CREATE TABLE field_tables (description TEXT NOT NULL);
