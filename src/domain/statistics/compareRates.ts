import * as Schema from "effect/Schema"
import { Count, type Named } from "../base/schemas.ts"
import { detectableChange, pairedDifference, pairedWeight } from "./difference.ts"
import { chanceOfRise, leastChance, type RatePair } from "./exactTest.ts"

/**
 * The most that an unchanged agent may be called worse, over all the rates of a comparison together. With many runs the
 * bound is nearly reached, so it stays a little under the one in twenty that users are promised.
 */
const FALSE_ALARMS = 0.04

/** Something happened in `count` of the `of` runs that tell. `unknown` more runs do not tell. */
export const KnownRate = Schema.Struct({ count: Count, of: Count, unknown: Count })
export type KnownRate = Named<typeof KnownRate>

/** One task's runs on each side. */
export interface TaskPair {
  readonly before: KnownRate
  readonly after: KnownRate
}

/** A rate to compare, such as the pass rate, for which a fall is `worse`. */
export interface PairedRate {
  readonly worse: "rise" | "fall"
  /** Gives the tasks that both sides ran. Rates are worked through one at a time, so they need not all be in memory. */
  readonly tasks: () => ReadonlyArray<TaskPair>
}

/** How one rate changed between two sets of runs. */
export const RateChange = Schema.Struct({
  before: KnownRate,
  after: KnownRate,
  /** The later rate less the earlier, within tasks, and its 95% interval. `null` when no task tells on both sides. */
  difference: Schema.NullOr(Schema.Finite),
  interval: Schema.NullOr(Schema.Tuple([Schema.Finite, Schema.Finite])),
  /** The chance of a change this far for the worse, had the agent not changed. */
  chance: Schema.Finite,
  /** `unclear`: the runs that tell are no worse than chance explains, but the unknown ones could make them so. */
  verdict: Schema.Literals(["worse", "unclear", "no_worse"]),
  /** It is `worse` in the runs that tell, and would not be if the unknown ones were bad before and good now. */
  could_clear: Schema.optionalKey(Schema.Literal(true)),
  /** A change of this size is caught nine times in ten, so a smaller one could be missed. At 1, even one in every run could. */
  could_miss: Schema.Finite,
})
export type RateChange = Named<typeof RateChange>

const misses = ({ count, of, unknown }: KnownRate): KnownRate => ({ count: of - count, of, unknown })

const total = (rates: ReadonlyArray<KnownRate>): KnownRate => {
  const all = { count: 0, of: 0, unknown: 0 }
  for (const { count, of, unknown } of rates) {
    all.count += count
    all.of += of
    all.unknown += unknown
  }
  return all
}

/** The unknown runs as they would look worst: good before, and bad after. */
const atWorst = ({ before, after }: TaskPair): RatePair => ({
  before: { count: before.count, of: before.of + before.unknown },
  after: { count: after.count + after.unknown, of: after.of + after.unknown },
})

/** How many runs of each side are known to belong to some task, but not to which. */
type Unplaced = Readonly<Record<keyof TaskPair, number>>

/** The unknown runs as they would look best. Unplaced ones are dealt out in turn, first to the tasks that rose most. */
const atBest = (tasks: ReadonlyArray<TaskPair>, unplaced: Unplaced): Array<RatePair> => {
  const rise = ({ before, after }: TaskPair) => after.count * before.of - before.count * after.of
  const risen = tasks.filter((task) => rise(task) > 0).length
  return tasks
    .toSorted((a, b) => rise(b) - rise(a))
    .map(({ before, after }, at) => {
      const dealt = (runs: number) => (at < risen ? Math.ceil((runs - at) / risen) : 0)
      const [early, late] = [before.unknown + dealt(unplaced.before), after.unknown + dealt(unplaced.after)]
      return {
        before: { count: before.count + early, of: before.of + early },
        after: { count: after.count, of: after.of + late },
      }
    })
}

/** The least chance that these tasks could give, whatever their unknown runs hold. */
const reachOf = (tasks: ReadonlyArray<TaskPair>, withUnknown: boolean): number =>
  tasks.reduce((chance, { before, after }) => {
    const [early, late] = withUnknown ? [before.unknown, after.unknown] : [0, 0]
    const least = (more: number) => leastChance(before.of + early, after.of + late, before.count + after.count + more)
    // It falls and then rises with the number of hits, so it is largest at one end.
    return chance * Math.max(least(0), least(early + late))
  }, 1)

/**
 * Tarone's correction: a chance is multiplied by the number of rates that could have given one as small. So the many
 * rates that hardly vary cost the others nothing. The margin keeps rounding from deciding a tie.
 */
const rivalsOf = (chance: number, reaches: ReadonlyArray<number>): number =>
  Math.max(1, reaches.filter((reach) => reach <= chance * (1 + 1e-9)).length)

const isUnlikely = (chance: number, reaches: ReadonlyArray<number>): boolean =>
  chance * rivalsOf(chance, reaches) <= FALSE_ALARMS * (1 + 1e-9)

/** Whether the change would count as `worse` if no other rate were tested with it. */
export const isWorseAlone = ({ chance }: Pick<RateChange, "chance">): boolean => isUnlikely(chance, [])

/** A chance that is sure to count as unlikely, also in a rate that does not vary yet. */
const thresholdOf = (reaches: ReadonlyArray<number>): number => {
  let shares = 1
  while (reaches.filter((reach) => reach <= FALSE_ALARMS / shares).length >= shares) shares++
  return FALSE_ALARMS / shares
}

const tells = ({ before, after }: TaskPair): boolean => before.of > 0 && after.of > 0

/** The chance of the starkest change that these tasks could show: every run good before, and bad after. */
const starkestOf = (tasks: ReadonlyArray<TaskPair>): number =>
  tasks.reduce((chance, { before, after }) => chance * leastChance(before.of, after.of, after.of), 1)

/** The estimate of what could be missed is rough for few runs, so the exact test says whether everything would be. */
const NEARLY_ALL = 0.99

/** The interval is approximate, and is not left to reach past zero where the exact test rules that out. */
const differenceOf = (tasks: ReadonlyArray<TaskPair>, worse: PairedRate["worse"], chance: number) => {
  if (tasks.length === 0) return { difference: null, interval: null }
  const { difference, interval } = pairedDifference(tasks)
  const end = (value: number) => (chance > 0.025 ? value : Math[worse === "rise" ? "max" : "min"](0, value))
  return { difference, interval: [end(interval[0]), end(interval[1])] as const }
}

/**
 * Tests each rate for a change for the worse, paired by task. However many rates there are, and however they move
 * together, an unchanged agent has one called `worse` at most `FALSE_ALARMS` of the time. A rate is `no_worse` only if
 * it would be whatever the unknown runs hold, in this rate and in the others.
 */
export const compareRates = (
  rates: ReadonlyArray<PairedRate>,
  unplaced: Unplaced = { before: 0, after: 0 },
): Array<RateChange> => {
  const tested = rates.map((rate) => {
    const tasks = rate.tasks()
    const bad =
      rate.worse === "rise"
        ? tasks
        : tasks.map(({ before, after }) => ({ before: misses(before), after: misses(after) }))
    const [before, after] = [total(tasks.map((task) => task.before)), total(tasks.map((task) => task.after))]
    const telling = tasks.filter(tells)
    const known = { chance: chanceOfRise(bad), reach: reachOf(bad, false) }
    return {
      shown: {
        before,
        after,
        ...differenceOf(telling, rate.worse, known.chance),
      },
      weight: pairedWeight(telling),
      starkest: starkestOf(telling),
      known,
      best:
        isWorseAlone(known) && before.unknown + after.unknown + unplaced.before + unplaced.after > 0
          ? chanceOfRise(atBest(bad, unplaced))
          : known.chance,
      worst:
        before.unknown + after.unknown === 0
          ? known
          : { chance: chanceOfRise(bad.map(atWorst)), reach: reachOf(bad, true) },
    }
  })
  const [reaches, worstReaches] = [tested.map(({ known }) => known.reach), tested.map(({ worst }) => worst.reach)]
  const threshold = thresholdOf(reaches)
  return tested.map(({ shown, weight, starkest, known, best, worst }) => ({
    ...shown,
    chance: known.chance,
    verdict: isUnlikely(known.chance, reaches)
      ? "worse"
      : isUnlikely(worst.chance, worstReaches)
        ? "unclear"
        : "no_worse",
    ...(isUnlikely(known.chance, reaches) && !isUnlikely(best, reaches) && { could_clear: true }),
    // Rates may all move together, and then each is a rival of the others.
    could_miss: starkest * rates.length <= FALSE_ALARMS ? Math.min(NEARLY_ALL, detectableChange(weight, threshold)) : 1,
  }))
}
