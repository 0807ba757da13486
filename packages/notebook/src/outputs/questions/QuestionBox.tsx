import type { MouseEvent, ReactNode } from "react";

/** The next question may take this one's place at once, and the second half of a double click must not answer it. */
function dropRepeatedClick(event: MouseEvent): void {
  if (event.detail > 1 && (event.target as Element).closest(".question-actions button")) event.stopPropagation();
}

export function QuestionBox({
  label,
  sent,
  children,
}: {
  label: string;
  sent: boolean;
  children: ReactNode;
}): ReactNode {
  return (
    <fieldset className="question" aria-label={label} disabled={sent} onClickCapture={dropRepeatedClick}>
      {children}
    </fieldset>
  );
}
