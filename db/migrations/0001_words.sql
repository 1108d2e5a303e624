-- The text index, which Drizzle cannot describe. Its rowid is an event's position; db/search/words.ts fills it.
CREATE VIRTUAL TABLE `words` USING fts5(
	command, path, text, tags,
	content = '', contentless_delete = 1, tokenize = 'unicode61 remove_diacritics 2'
);
