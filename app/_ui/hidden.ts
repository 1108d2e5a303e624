/** What joins or colours an emoji shows in the emoji itself. */
const IN_EMOJI = String.raw`(?<=\p{ExtPict})\ufe0f|(?<=[\p{ExtPict}\p{EMod}\ufe0f])\u200d\p{ExtPict}`;

// Controls, format characters (zero-width, bidirectional, tags), fillers and spaces that pass for a plain one.
const HIDDEN = new RegExp(String.raw`((?![\n\t ]|${IN_EMOJI})[\p{Cc}\p{Cf}\p{Z}\p{DI}\u2800])`, 'u');

/** Plain text at the even places, and one hidden character at each odd place. */
export const splitHidden = (text: string): string[] => text.split(HIDDEN);

export const codePointName = (character: string): string =>
  `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}`;

/** For places that take only a string. */
export const spellHidden = (text: string): string =>
  splitHidden(text)
    .map((part, index) => (index % 2 ? `‹${codePointName(part)}›` : part))
    .join('');
