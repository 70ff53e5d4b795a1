-- Whether a link's photos and videos keep the record of where they were taken. Nobody chose that for a link
-- that exists already, so those go without.
ALTER TABLE shares ADD COLUMN with_places INTEGER NOT NULL DEFAULT FALSE;
