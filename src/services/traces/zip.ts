import { crc32 } from "node:zlib"
import type * as Yauzl from "yauzl"
import { troubleCode } from "../../domain/base/fileTrouble.ts"
import type { ByteSource } from "../../domain/syntax/json/source.ts"
import { TraceFault } from "../../domain/trace/TraceFault.ts"
import type { Disk, Reader } from "../disk/Disk.ts"
import { EXPANSION_LIMITS, inflated, unzstd } from "./decompress.ts"

export const MAX_ZIP_MEMBERS = 1_000_000

const METHODS: ReadonlyMap<number, (packed: ByteSource) => ByteSource> = new Map([
  [0, (packed: ByteSource) => packed],
  [8, inflated],
  [93, unzstd],
])

const fault = (message: string, repair: string) =>
  new TraceFault({ id: "trace.zip", message, repair, recognised: true })

const damaged = (why: string) =>
  fault(`The zip archive is damaged (${why}).`, "Wait for its writer to finish, or copy the file again.")

/** Reads a file at any position, and opens it anew only for a jump. */
class Seeker {
  private reader: Reader | undefined
  private position = -1
  private readonly open: (from: number) => Reader

  constructor(open: (from: number) => Reader) {
    this.open = open
  }

  range(start: number, size: number): ByteSource {
    let at = start
    return (target, offset, length) => {
      if (at === start + size) return 0
      if (at !== this.position) {
        this.close()
        this.reader = this.open(at)
      }
      const count = this.reader!.read(target, offset, Math.min(length, start + size - at))
      this.position = at += count
      return count
    }
  }

  close(): void {
    this.reader?.close()
    this.reader = undefined
  }
}

/** yauzl calls back as soon as its reader does, which ours does at once. */
const atOnce = <A>(ask: (callback: (error: Error | null, value: A) => void) => void): A => {
  let answer: readonly [Error | null, A?] = [new Error("a record is empty")]
  ask((...given) => (answer = given))
  if (answer[0]) throw troubleCode(answer[0]) === undefined ? damaged(answer[0].message) : answer[0]
  return answer[1]!
}

const entriesOf = (zip: Yauzl.ZipFile): Array<Yauzl.Entry> => {
  if (zip.entryCount > MAX_ZIP_MEMBERS)
    throw fault(`It has more than ${MAX_ZIP_MEMBERS} members, which is past the limit.`, "Split it.")
  let answer: (error: Error | null, entry: Yauzl.Entry) => void
  zip.on("entry", (entry: Yauzl.Entry) => answer(null, entry))
  zip.on("error", (error: Error) => answer(error, undefined!))
  return Array.from({ length: zip.entryCount }, () => atOnce((callback) => ((answer = callback), zip.readEntry())))
}

/** A member's bytes, held to the size and checksum that the directory gives. */
const checked = (source: ByteSource, name: string, { uncompressedSize, crc32: wanted }: Yauzl.Entry): ByteSource => {
  let [size, sum] = [0, 0]
  return (target, offset, length) => {
    const count = source(target, offset, length)
    size += count
    if (count > 0) sum = crc32(target.subarray(offset, offset + count), sum)
    if (size > uncompressedSize || (count === 0 && sum !== wanted)) throw damaged(`${name} is not what was stored`)
    return count
  }
}

/** Gives `use` the members of a zip archive by name. Each is unpacked as its bytes are asked for. */
export const withZip = (disk: Disk, path: string, use: (members: Map<string, () => ByteSource>) => void): void => {
  // Formats are synchronous, and most inputs hold no archive: this loads the library for the first one.
  const { fromRandomAccessReader, RandomAccessReader } = require("yauzl") as typeof Yauzl
  const file = new Seeker((from) => disk.openReader(path, from))
  class FileReader extends RandomAccessReader {
    override read(
      buffer: Buffer,
      offset: number,
      length: number,
      position: number,
      done: (...args: [null, number]) => void,
    ) {
      const source = file.range(position, length)
      let filled = 0
      for (let count; (count = source(buffer, offset + filled, length - filled)) > 0;) filled += count
      done(null, filled)
    }
  }

  try {
    // A member is found by its place in the file, which packing the whole archive hides.
    const start = Buffer.alloc(2)
    file.range(0, 2)(start, 0, 2)
    if (start.toString() !== "PK") throw fault("It is a zip archive that was packed again.", "Unpack it once.")
    const size = disk.stat(path)?.size ?? 0
    // Names are never paths here, so none is refused.
    const options = { lazyEntries: true, autoClose: false, decodeStrings: false }
    const zip = atOnce<Yauzl.ZipFile>((callback) => fromRandomAccessReader(new FileReader(), size, options, callback))
    const entries = entriesOf(zip)
    const { freeBytes, ratio } = EXPANSION_LIMITS
    // Members may overlap, so that the bytes to be unpacked count as well.
    const work = entries.reduce((sum, entry) => sum + Math.max(entry.uncompressedSize, entry.compressedSize), 0)
    if (work > Math.max(freeBytes, size * ratio))
      throw fault(`It expands more than ${ratio}-fold, which is past the limit.`, "Convert it to JSON, if it is a log.")

    const open = (name: string, entry: Yauzl.Entry): ByteSource => {
      const unpack = entry.isEncrypted() ? undefined : METHODS.get(entry.compressionMethod)
      if (unpack === undefined)
        throw fault(`${name} is encrypted, or packed in a way that is not read.`, "Pack it with deflate or zstd.")
      const { fileDataStart } = atOnce<{ fileDataStart: number }>((callback) =>
        zip.readLocalFileHeader(entry, { minimal: true }, callback),
      )
      return checked(unpack(file.range(fileDataStart, entry.compressedSize)), name, entry)
    }
    const named = entries.map((entry) => [entry.fileNameRaw.toString(), entry] as const)
    use(new Map(named.map(([name, entry]) => [name, () => open(name, entry)])))
  } finally {
    file.close()
  }
}
