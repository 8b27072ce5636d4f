// Subjects, as Home and the map both name them.

/** For an address: "~" stands for the claims that have no subject, and "=" goes before any other. */
export const about = (subject) => (subject === null ? "~" : `=${subject}`);

export const subjectOf = (written) => (written === "~" ? null : written.slice(1));

export const claimsAbout = (subject) => ({ subject, not: { layer: { in: ["episodic", "pointer"] } } });

/** A name that only sensitive memories hold can give them away. Gives the categories to cover it with. */
export const betrayed = (memories) =>
  (memories.every(({ sensitivity }) => sensitivity.length) && memories[0]?.sensitivity) || [];

export const coverOf = ({ subject, memories }) => (subject === "user" || subject === null ? [] : betrayed(memories));
