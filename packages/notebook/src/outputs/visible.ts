/** Spells out the characters that could hide or reorder part of a command, or of a diff, that is being agreed to. */
export function visible(text: string): string {
  return text.replace(
    /(?![\t\n]|\r$)[\p{Cc}\p{Bidi_Control}]/gu,
    (character) => `‹U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}›`,
  );
}
