import { expect, test } from "vitest"
import { maskSecrets } from "../../../../src/domain/base/secrets/mask.ts"
import { FORMS, generator } from "./credentials.ts"
import { brokenAt, ENCODINGS, LAYOUTS } from "./wrappings.ts"

const draw = generator(1409)
const pick = <A>(all: ReadonlyArray<A>): A => all[Number(draw("{d6}")) % all.length]!
const secret = draw("winter{d4}sun")
/** A name in Markdown's marks before a plain word is being talked about, so these forms need no such word. */
const isMarkable = (layout: string, form: string) =>
  !/names/.test(layout) || !/(?:password|secret|token|key)[\w.-]*:? [a-z]+[.,:;)]?(?:\s|$)/i.test(form)

test.each(Object.keys(LAYOUTS))("every form is masked in %s, however that is stored", (layout) => {
  for (const form of FORMS.filter((one) => isMarkable(layout, one)))
    for (const encode of [ENCODINGS["as it is"]!, pick(Object.values(ENCODINGS))]) {
      const masked = maskSecrets(encode(LAYOUTS[layout]!(form.replace("@@", secret))))
      expect.soft(masked).not.toMatch(/winter|\dsun/)
      expect.soft(maskSecrets(masked)).toBe(masked)
    }
})

test.each(Object.keys(ENCODINGS))("digests, ids and talk of secrets stay as they are in %s", (encoding) => {
  const text = draw(
    "commit {h40}\nimage@sha256:{h64}\nrun {uuid}\ncache key: {h64}\nPass the `--password` option.\n- `password`: Required\nThe `password:` field.",
  )
  for (const layout of ["as it is", "Read's numbers", "added lines", "coloured lines", "CRLF", "a block scalar"]) {
    const wrapped = ENCODINGS[encoding]!(LAYOUTS[layout]!(text))
    expect.soft(maskSecrets(wrapped)).toBe(wrapped)
  }
})

test.each([
  String.raw`"FROM node\n    12\u2192ENV DB_PASSWORD @@\n    13\u2192RUN make"`,
  "?cmd=mysql%20-p@@%20shop&page=2",
  "\x1b[1mDB_PASSWORD\x1b[0m=\x1b[32m@@",
  "- `DB_PASSWORD`: `@@` (staging)",
  String.raw`DB\_PASSWORD=@@ make`,
])("the wrappings stay in %j", (form) => {
  expect(maskSecrets(form.replace("@@", secret)).replace("\x1b[32m", "")).toBe(
    form.replace("\x1b[32m", "").replace("@@", "[masked]"),
  )
})

test.each(["export DB_PASSWORD=@@", "mysql -u root -p@@ shop", '{"name": "API_TOKEN", "value": "@@"}'])(
  "%j is masked wherever a terminal breaks it, and keeps its lines",
  (form) => {
    const line = form.replace("@@", "ZQZQ4747ZQZQ")
    for (let at = 1; at < line.length; at++) {
      const masked = maskSecrets(brokenAt(line, at))
      expect.soft(masked).not.toMatch(/[ZQ47]/)
      expect.soft(masked.split("\n")).toHaveLength(2)
    }
  },
)

test.each(["DEBUG=1", "+  user: ann", "    13→next"])(
  "a full line that ends in a secret leaves %j below it",
  (next) => {
    const line = `DB_PASSWORD=${secret}`.padStart(80)
    expect(maskSecrets(`${line}\n${next}`)).toBe(`${line.replace(secret, "[masked]")}\n${next}`)
  },
)

test.each(["{h40}", "{h64}", "{uuid}"])("%s stays at either side of a full line's end", (shape) => {
  for (let round = 0; round < 20; round++)
    for (const [line, next] of [
      [`ref: ${shape}`, "production deploy"],
      ["checked out production", `${shape} main`],
    ] as const) {
      const text = `${draw(line).padStart(100)}\n${draw(next)}`
      expect.soft(maskSecrets(text)).toBe(text)
    }
})

test("a hexadecimal key is masked where a terminal leaves a digest's length of it on a line", () => {
  const line = draw('"api_key": "{h64}"')
  for (const at of [12, 36, 52]) expect.soft(maskSecrets(brokenAt(line, at))).not.toMatch(/[\da-f]{8}/)
})

/** Each secret stands between « and ». */
test.each([
  "The password is «winter{d4}».",
  "The password for the admin is now `«swordfish»`, so log in.",
  "I changed the password to «win#ter», as asked.",
  "My API key is «{h32}»",
  'Log in as root with password `«winter{d4}»`, or use the password "«swordfish»" instead.',
  "Created user bob (password «winter{d4}»)\nPassword found: «winter{d4}»",
  "printf '%s' '«winter{d4}»' | docker login -u ann --password-stdin registry.example",
  'public string Password { get; set; } = "«swordfish»";',
  "Das Passwort lautet «winter{d4}» und gilt ab heute.",
  'Contraseña: «winter{d4}»\n{"senha": "«swordfish»"}\nMot de passe : «{d8}»',
  "DB_SENHA=«winter{d4}»\nПароль: «winter{d4}»",
  "密码：«{d6}»，パスワードは«winter{d4}»です",
  "https://api.example.com/v1/current.json?q=Oslo&key=«{h31}»&days=2",
  "widget:\n  url: http://localhost:8989\n  key: «{h32}»",
  '{"url": "http://localhost:7878", "key": "«{h32}»"}',
])("only the secrets go from %j, however it is stored", (shape) => {
  const marked = draw(shape)
  const text = marked.replace(/[«»]/g, "")
  expect(maskSecrets(text)).toBe(marked.replace(/«.*?»/g, "[masked]"))
  for (const encode of Object.values(ENCODINGS))
    for (const [, value] of marked.matchAll(/«(.*?)»/g)) expect.soft(maskSecrets(encode(text))).not.toContain(value)
})

test.each([
  "The password is required, and the password is SHA256-hashed. The password is 12 characters long.",
  "If the password is `undefined`, or the password is `newPassword`, pass the password to `bcrypt`.",
  "The password is base64-encoded. Write the password to /run/secret1 or the password to pass1.txt.",
  '{"senha": "Senha"}, senha: req.body.senha, Passwort: mindestens 8 Zeichen, 密码：请输入密码',
  "Log in with password authentication, with password `undefined`, or with the password `newPassword`.",
  "POST /reset-password 20260105T1200Z, password sha256-hashed, password 8 characters",
  "key: {h64}",
  '{"url": "https://example.com/a.tgz", "cache": true, "key": "{h32}"}',
  "GET https://example.com/a.tgz\nkey: {h40}\netag: {h8}",
])("%j holds no secret", (shape) => {
  const text = draw(shape)
  expect(maskSecrets(text)).toBe(text)
})

// Work that grew with the square of the text would not end before the runner gives up.
test.each(["\\", "%41+", "`a`", "**", `${"a".repeat(80)}\n`, "password is ", "?key=", "pwd%3Da1b2c3d4%26", "1→\\\n"])(
  "half a megabyte of %j is read to its end",
  (piece) => {
    const masked = maskSecrets(`${piece.repeat(500_000 / piece.length)}\n\nDB%5FPASSWORD%3D${secret}`)
    expect(masked.slice(-40)).toMatch(/%3D\[masked\]$/)
  },
)

test("a wrapped secret is masked where it straddles a megabyte", () => {
  const before = " ".repeat(2 ** 20 - 18)
  expect(maskSecrets(`${before}DB%5FPASSWORD%3D${secret}`).trim()).toBe("DB%5FPASSWORD%3D[masked]")
})
