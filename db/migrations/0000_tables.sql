CREATE TABLE `tokens` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`name` text NOT NULL,
	`role` text NOT NULL,
	`hash` text NOT NULL,
	`createdAt` integer NOT NULL,
	`usedAt` integer,
	`revokedAt` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `tokens_hash_unique` ON `tokens` (`hash`);--> statement-breakpoint
CREATE TABLE `labels` (
	`subject` text PRIMARY KEY NOT NULL,
	`label` text NOT NULL,
	`person` text NOT NULL,
	`time` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `opinions` (
	`event` integer PRIMARY KEY NOT NULL,
	`subject` text NOT NULL,
	`outcome` text NOT NULL,
	`risk` real,
	`model` text,
	`cached` integer NOT NULL,
	`latencyMs` real,
	`inputTokens` integer,
	`outputTokens` integer,
	`error` text,
	FOREIGN KEY (`event`) REFERENCES `events`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `opinions_risk` ON `opinions` (`risk`,`subject`,`model`);--> statement-breakpoint
CREATE INDEX `opinions_subject` ON `opinions` (`subject`);--> statement-breakpoint
CREATE INDEX `opinions_model` ON `opinions` (`model`);--> statement-breakpoint
CREATE TABLE `cursors` (
	`name` text PRIMARY KEY NOT NULL,
	`position` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `events` (
	`id` integer PRIMARY KEY NOT NULL,
	`key` text NOT NULL,
	`session` integer NOT NULL,
	`shape` integer NOT NULL,
	`time` integer NOT NULL,
	`summary` text NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `events_key` ON `events` (`key`,`session`);--> statement-breakpoint
CREATE INDEX `events_session` ON `events` (`session`);--> statement-breakpoint
CREATE INDEX `events_session_shape` ON `events` (`session`,`shape`);--> statement-breakpoint
CREATE TABLE `journals` (
	`id` integer PRIMARY KEY NOT NULL,
	`key` text NOT NULL,
	`owner` text
);
--> statement-breakpoint
CREATE UNIQUE INDEX `journals_key_unique` ON `journals` (`key`);--> statement-breakpoint
CREATE TABLE `records` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`journal` integer NOT NULL,
	`seq` integer NOT NULL,
	`session` integer NOT NULL,
	`event` integer,
	`json` text NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `records_once` ON `records` (`journal`,`seq`);--> statement-breakpoint
CREATE INDEX `records_event` ON `records` (`event`);--> statement-breakpoint
CREATE TABLE `sessions` (
	`id` integer PRIMARY KEY NOT NULL,
	`key` text NOT NULL,
	`owner` text,
	`journal` text,
	`source` text,
	`acpId` text,
	`title` text,
	`person` text,
	`host` text,
	`project` text,
	`agent` text,
	`ide` text,
	`model` text,
	`coverage` text,
	`startedAt` integer NOT NULL,
	`lastAt` integer NOT NULL,
	`openedAt` integer,
	`closedAt` integer,
	`events` integer DEFAULT 0 NOT NULL,
	`allowed` integer DEFAULT 0 NOT NULL,
	`pending` integer DEFAULT 0 NOT NULL,
	`prevented` integer DEFAULT 0 NOT NULL,
	`observed` integer DEFAULT 0 NOT NULL,
	`info` text NOT NULL,
	`infoTimes` text NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `sessions_key_unique` ON `sessions` (`key`);--> statement-breakpoint
CREATE TABLE `shapes` (
	`id` integer PRIMARY KEY NOT NULL,
	`key` text NOT NULL,
	`type` text NOT NULL,
	`kind` text,
	`gate` text,
	`decision` text,
	`rule` text,
	`layer` text,
	`outcome` text,
	`answer` text,
	`advisor` text,
	`code` text,
	`level` text
);
--> statement-breakpoint
CREATE UNIQUE INDEX `shapes_key_unique` ON `shapes` (`key`);--> statement-breakpoint
CREATE TABLE `tallies` (
	`hour` integer NOT NULL,
	`shape` integer NOT NULL,
	`session` integer NOT NULL,
	`outcome` text,
	`count` integer NOT NULL,
	PRIMARY KEY(`hour`, `shape`, `session`)
);
--> statement-breakpoint
CREATE INDEX `tallies_session` ON `tallies` (`session`,`hour`,`shape`,`count`);--> statement-breakpoint
CREATE INDEX `tallies_hour` ON `tallies` (`hour`,`outcome`,`shape`,`session`,`count`);--> statement-breakpoint
CREATE INDEX `tallies_shape` ON `tallies` (`shape`,`hour`,`session`,`count`);--> statement-breakpoint
CREATE TABLE `imported_spans` (
	`session` text NOT NULL,
	`first` integer NOT NULL,
	`last` integer NOT NULL,
	PRIMARY KEY(`session`, `first`),
	FOREIGN KEY (`session`) REFERENCES `sessions`(`key`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `incident_log` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`incident` integer NOT NULL,
	`time` integer NOT NULL,
	`kind` text NOT NULL,
	`author` text,
	`state` text,
	`text` text,
	FOREIGN KEY (`incident`) REFERENCES `incidents`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `incident_log_incident` ON `incident_log` (`incident`);--> statement-breakpoint
CREATE TABLE `incidents` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`rule` text NOT NULL,
	`target` text NOT NULL,
	`project` text NOT NULL,
	`sample` integer NOT NULL,
	`state` text NOT NULL,
	`prevented` integer DEFAULT 0 NOT NULL,
	`observed` integer DEFAULT 0 NOT NULL,
	`approved` integer DEFAULT 0 NOT NULL,
	`first` integer NOT NULL,
	`last` integer NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `incidents_group` ON `incidents` (`rule`,`target`,`project`,`sample`);--> statement-breakpoint
CREATE INDEX `incidents_state` ON `incidents` (`state`,`last`);--> statement-breakpoint
CREATE TABLE `occurrences` (
	`event` integer PRIMARY KEY NOT NULL,
	`incident` integer NOT NULL,
	`fate` text NOT NULL,
	`times` integer NOT NULL,
	FOREIGN KEY (`event`) REFERENCES `events`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`incident`) REFERENCES `incidents`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `occurrences_incident` ON `occurrences` (`incident`);--> statement-breakpoint
CREATE TABLE `exception_uses` (
	`id` text PRIMARY KEY NOT NULL,
	`usedAt` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `policy_versions` (
	`version` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`time` integer NOT NULL,
	`author` text NOT NULL,
	`note` text,
	`text` text NOT NULL,
	`changes` text NOT NULL,
	`event` text
);
--> statement-breakpoint
CREATE TABLE `proxies` (
	`id` integer PRIMARY KEY NOT NULL,
	`person` text NOT NULL,
	`host` text NOT NULL,
	`version` text NOT NULL,
	`policyVersion` integer,
	`backlogBytes` integer NOT NULL,
	`lastContact` integer NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `proxies_machine` ON `proxies` (`person`,`host`);--> statement-breakpoint
CREATE TABLE `settings` (
	`id` integer PRIMARY KEY NOT NULL,
	`retentionDays` integer
);
