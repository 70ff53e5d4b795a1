-- When a guest last opened the link.
ALTER TABLE shares ADD COLUMN used REAL;

-- A link ends for good with its maker's right to read. These were only dormant.
DELETE FROM shares WHERE coalesce(
    (SELECT level FROM rights WHERE rights.account = shares.account AND rights.source = shares.source),
    iif(account = 1, 'write', 'none')
) = 'none';

-- Says which text it is, where several of one file were given up.
ALTER TABLE trash ADD COLUMN note TEXT NOT NULL DEFAULT '';
