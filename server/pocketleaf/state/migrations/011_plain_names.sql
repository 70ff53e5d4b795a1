ALTER TABLE sayings RENAME TO confirmations;
ALTER TABLE followed_files RENAME TO versioned_files;
ALTER TABLE versions RENAME COLUMN glimpse TO diff_summary;
ALTER TABLE tracked RENAME COLUMN glimpse TO diff_summary
