// A secret is looked for in a text as it stands, and again as it reads without its wrappings. Rules need not know them.
import { MASK, type Stretch } from "./spans.ts"

/** A global pattern for what was added to a text, and what each match stands for. */
export type Wrapping = readonly [pattern: RegExp, plainOf: (found: string) => string]

/** What masking took from a text. Where that can be told in two ways, both leave the same characters. */
const hiddenIn = (text: string, masked: string): Array<Stretch> => {
  if (masked === text) return []
  const [first = "", ...parts] = masked.split(MASK)
  let at = first.length
  return parts.map((part, index) => {
    const start = at
    const least = text.startsWith(MASK, at) ? at + MASK.length : at
    const end = index === parts.length - 1 ? text.length - part.length : Math.max(at, text.indexOf(part, least))
    at = end + part.length
    return [start, end]
  })
}

/** Where stretches of the plain text lie in the wrapped one. A wrapping at the edge of a stretch stays outside it. */
const rewrapped = (text: string, [pattern, plainOf]: Wrapping, stretches: ReadonlyArray<Stretch>): Array<Stretch> => {
  const matches = text.matchAll(pattern)
  let next = stretches.length > 0 ? matches.next().value : undefined
  let shift = 0
  /** Where the plain character at a place starts and ends. Places are asked for in order. */
  const locate = (at: number): Stretch => {
    for (; next !== undefined && next.index <= at + shift; next = matches.next().value) {
      const { length } = plainOf(next[0])
      if (at + shift < next.index + length) return [next.index, next.index + next[0].length]
      shift += next[0].length - length
    }
    return [at + shift, at + shift + 1]
  }
  return stretches.filter(([start, end]) => start < end).map(([start, end]) => [locate(start)[0], locate(end - 1)[1]])
}

const union = (stretches: ReadonlyArray<Stretch>): Array<Stretch> => {
  const joined: Array<[number, number]> = []
  for (const [start, end] of stretches.toSorted(([one], [other]) => one - other)) {
    const last = joined.at(-1)
    if (last !== undefined && start <= last[1]) last[1] = Math.max(last[1], end)
    else joined.push([start, end])
  }
  return joined
}

/** A secret that was joined from several lines is masked on each, so that the lines stay where they were. */
function* byLine(text: string, [start, end]: Stretch): Generator<Stretch> {
  let from = start
  for (const { index, 0: lineEnd } of text.slice(start, end).matchAll(/\\{1,4}[rn]|[\r\n]|$/g)) {
    if (from < start + index) yield [from, start + index]
    from = start + index + lineEnd.length
  }
}

type Stages = ReadonlyArray<ReadonlyArray<Wrapping>>
type Mask = (text: string) => string

/** What `mask` hides in what is left of a text after each stage that changes it. */
const hiddenUnder = (text: string, [stage, ...later]: Stages, mask: Mask, isNew = false): Array<Stretch> => {
  if (stage === undefined) return []
  const [wrapping, ...rest] = stage
  if (wrapping === undefined)
    return union([...(isNew ? hiddenIn(text, mask(text)) : []), ...hiddenUnder(text, later, mask)])
  const plain = text.replace(...wrapping)
  const found = hiddenUnder(plain, [rest, ...later], mask, isNew || plain !== text)
  return plain === text ? found : rewrapped(text, wrapping, found)
}

/** Each wrapping costs a copy, so a long text is unwrapped in windows. They overlap by more than any binding's length. */
const WINDOW = { step: 2 ** 20, overlap: 2 ** 15 }

/** What `mask` hides in a text as it stands, or after any stage of its wrappings is taken off. */
export const hiddenInAnyReading = (text: string, stages: Stages, mask: Mask): Array<Stretch> => {
  const hidden = hiddenIn(text, mask(text))
  const own = hidden.length
  for (let from = 0; from < text.length; from += WINDOW.step)
    for (const [start, end] of hiddenUnder(text.slice(from, from + WINDOW.step + WINDOW.overlap), stages, mask))
      for (const line of byLine(text, [from + start, from + end])) hidden.push(line)
  return hidden.length === own ? hidden : union(hidden)
}
