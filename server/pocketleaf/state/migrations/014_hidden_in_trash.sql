-- A deleted folder says how many hidden things it holds, before it is deleted for good.
ALTER TABLE trash ADD COLUMN hidden INTEGER NOT NULL DEFAULT 0
