import fc from "fast-check"
import { expect, test } from "vitest"
import { maskKeepingLines, maskSecrets } from "../../../../src/domain/base/secrets/mask.ts"
import { FORMS } from "./credentials.ts"

// Built from pieces, so that this file holds nothing that a secret scanner would report.
const body = (length: number) => "aB3dE6gH9".repeat(length).slice(0, length)
const base32 = "Q7XK3ZJ5V".repeat(3).slice(0, 26)
const mark = (word: string) => `-----${word} RSA PRIVATE ${"KEY"}-----`
const keyLines = [body(64), body(64), body(64), "Qz7w=="]
const tokens = [
  ...["sk-", "sk-ant-api03-", "sk-proj-", "ghp_", "github_pat_", "glpat-", "hf_", "npm_", "xoxb-1", "sk_live_"].map(
    (prefix) => prefix + body(40),
  ),
  ...["cfut_", "figd_", "glsa_", "tskey-auth-"].map((prefix) => prefix + body(40)),
  "AIza" + body(35),
  "AKIA" + body(16).toUpperCase(),
  ["eyJ" + body(20), "eyJ" + body(30), body(43)].join("."),
]

test.each(tokens.map((token) => [token.slice(0, 8), token]))(
  "a token like %s is masked wherever it stands",
  (_, token) => {
    for (const [before, after] of [
      ["", ""],
      ["use ", " now"],
      ['"one\\n', '\\ntwo"'],
      ["?q%3D", "&x"],
      ["name: ", ""],
    ])
      expect(maskSecrets(before + token + after)).toBe(`${before}[masked]${after}`)
  },
)

const inContext = [
  "DB_PASSWORD=@@ npm start",
  "export STRIPE_KEY='@@'",
  '{"password": "@@", "user": "ann"}',
  '"{\\"client_secret\\": \\"@@\\"}"',
  "password: @@\nuser: ann",
  'const apiKey = "@@"',
  "aws_secret_access_key = @@",
  "mysql --password=@@ shop",
  "login --password @@ --verbose",
  "https://example.com/?access_token=@@&page=2",
  "Server=db;Password=@@;Database=shop",
  "postgres://ann:@@@db:5432/shop",
  "redis://:@@@cache",
  "postgres://${DB_USER:-ann}:@@@db/shop",
  "postgres://${DB_USER:-ann}:${DB_PASSWORD:-@@}@db/shop",
  "curl -s -u ann:@@ https://example.com",
  'curl -H "Authorization: Bearer @@" https://example.com',
  '{"authorization": "Basic @@"}',
  "x-api-key: @@",
]

test.each(inContext)("only the secret goes from %j", (text) => {
  expect(maskSecrets(text.replace("@@", "hunter" + "2x"))).toBe(text.replace("@@", "[masked]"))
})

test.each([
  "git config --global github.token @@",
  "git clone https://@@@github.com/a/b",
  "db.example.com:5432:shop:ann:@@\nnext",
  'echo "*:*:*:ann:@@" > ~/.pgpass',
  "db.user ann\ndb.password @@\n",
  "| password | @@ |",
  "| `DB_PASSWORD`   | `@@`   | for staging |",
  "7z a -p@@ out.7z src",
  "smbclient //files/share -U ann%@@",
  "sqlplus -s ann/@@@shop",
  'ConvertTo-SecureString "@@" -AsPlainText -Force',
  '<input type="password" name="p" value="@@">',
  "ssh-keygen -t ed25519 -N @@ -f id",
  "rabbitmqctl add_user ann @@",
  "http -a ann:@@ example.com",
  "lftp -u ann,@@ example.com",
  "curl -sSu ann:@@ example.com",
  "curl --proxy-user ann:@@ example.com",
  "openssl enc -d -aes-256-cbc -k @@ -in a.enc",
  "cypher-shell -u neo4j -p @@",
  "ipmitool -H bmc -U ann -P @@ power status",
  "shopctl sync -u ann -p @@ --all",
  "mysqladmin -u root password @@",
  'page.fill("#password", "@@")',
  "await page.getByRole('textbox', { name: 'Password' }).fill('@@');",
  "await page.getByLabel(/password/i).fill('@@')",
  'driver.find_element(By.ID, "password").send_keys("@@")',
  '{"fields":[{"name":"Password","type":"textbox","ref":"e5","value":"@@"}]}',
  '{"selector": "#password", "value": "@@"}',
  "element: Password field\nref: e5\ntext: @@",
])("a password that only its place gives away goes from %j", (text) => {
  expect(maskSecrets(text.replace("@@", "Wint3r" + "Moon7"))).toBe(text.replace("@@", "[masked]"))
})

test.each([
  'password = b"@@"',
  "app.secret_key = rb'@@'",
  'var password = @"@@";',
  "password:\n  value: @@",
  '{"adminPassword": {"value": "@@"}}',
  '"adminPassword": {\n  "value": "@@"\n}',
  'parser.add_argument("-p", "--password", type=str, default="@@")',
  "aws secretsmanager create-secret --name db --secret-string @@",
  "url=${DB_PASSWORD:@@}",
  "CREATE USER ann IDENTIFIED BY @@;",
  "mysqladmin -u root password @@",
  "API_KEY_PROD=@@",
  'export GITHUB_PAT="@@"',
  "TOKEN_PROD=@@",
  "ENV API_KEY_PROD @@",
  "  GITHUB_PAT: @@",
  "- name: API_KEY\n  value: @@",
  ' - name: DB_PASSWORD\n-  value: "$(OLD)"\n+  value: @@',
  "git config --global github.token @@",
  "command:\n  - redis-server\n  - --requirepass\n  - @@",
  "hub login --token @@",
  "trojan://@@@example.com:443",
  "db.password.prod=@@",
  'jwt.secret.2: "@@"',
  "git config sendemail.smtpPass @@",
  "Server=db;User Id=sa;Password=@@;",
  "jdbc:sqlserver://db;user=sa;password=@@;",
  "ENV DB_PASSWORD\t@@",
  "DB_PASSWORD: !!str @@",
  "password = '''@@'''",
])("a value of any look goes from %j, in JSON too", (form) => {
  for (const value of ["winter" + "moon", "9f" + "8e7d6c"])
    for (const text of [form, JSON.stringify(form)])
      expect(maskSecrets(text.replace("@@", value))).toBe(text.replace("@@", "[masked]"))
})

test.each([
  "basic_auth:\n  password: @@\nscheme: https",
  "    30→      POSTGRES_PASSWORD: @@\n    31→",
  "spring.datasource.password=@@",
  "It has `password: @@` in it.",
])("a password that speaks of itself goes from %j, in JSON too", (form) => {
  for (const value of ["super" + "secret", "shop_local_" + "password"])
    for (const text of [form, JSON.stringify(form)])
      expect(maskSecrets(text.replace("@@", value))).toBe(text.replace("@@", "[masked]"))
})

test.each([
  "Private Key: @@",
  "api.key.prod=@@",
  "api.key.search=@@",
  "API key:   @@",
  "API Key    : @@",
  "api key = @@",
  "**API Key** : `@@`",
  'db.createUser({ user: "ann", pwd: "@@" })',
  "kubectl create secret generic shop --from-literal=pw=@@",
  'pw = "@@"',
  "Login: admin / Pass: @@",
  "Your access token: @@",
  "hub sync --token @@",
  "hub login @@",
  "/auth?token=@@",
])("hexadecimal digits go from %j", (text) =>
  expect(maskSecrets(text.replace("@@", "7ad041f3".repeat(2)))).toBe(text.replace("@@", "[masked]")),
)

test("a sentence that gives the password away is no caption", () => {
  expect(maskSecrets(`{"password": "Your new password for admin is ${body(8)}"}`)).toBe('{"password": "[masked]"}')
})

test.each([
  'password="@@"',
  'DB_PASSWORD="@@"',
  '{"confirmPassword": "@@"}',
  '- name: DB_PASSWORD\n  value: "@@"',
  "sshpass -p '@@' ssh shop",
  "CREATE USER ann WITH PASSWORD '@@'",
])("a password that reads like a caption goes from %j", (text) => {
  for (const value of ["MY Secret Password", "This is my password.", "My DB Password"])
    expect(maskSecrets(text.replace("@@", value))).toBe(text.replace("@@", "[masked]"))
})

test.each(["Xk2(9dLq0", "<k29dLq0", "ab[3]x!q", "ann.smith"])("a line of .env loses %j, which is no code", (value) => {
  expect(maskSecrets(`DB_PASSWORD=${value}\nDEBUG=1`)).toBe("DB_PASSWORD=[masked]\nDEBUG=1")
})

test("a cookie header loses all its cookies", () => {
  expect(maskSecrets("Cookie: a=1; sid=xyz\nHost: shop")).toBe("Cookie: [masked]\nHost: shop")
})

test.each(["\n", "\r\n", "\\n", "\\\\n", "\n    12\t", "\n+", '\\n" +\n  "'])(
  "a private key with lines parted by %j is masked, whichever end is cut off",
  (gap) => {
    const lines = [mark("BEGIN"), ...keyLines, mark("END")]
    for (const kept of [lines, lines.slice(0, 3), lines.slice(2), [mark("BEGIN"), body(20)]]) {
      const masked = maskSecrets(`Look: ${kept.join(gap)}\nThat is all.`)
      expect(masked).not.toMatch(/aB3d|Qz7w/)
      expect(masked).toMatch(/^Look: .*That is all\.$/s)
    }
  },
)

const ordinary = [
  "password: string",
  "verify(body: string, secret: string): boolean {",
  "{ privateKey: Uint8Array, version: number }",
  "const hasSecret = !!process.env.WEBHOOK_SECRET;",
  "  privateKey: ed25519Seed,\n  signingKey: Uint8Array; // raw",
  'password:\n  "type": "string"',
  "connect(password=password, api_key=api_key)",
  "const token = await getToken()",
  'API_KEY = os.environ["API_KEY"]',
  "apiKey: process.env.API_KEY,",
  "GH_TOKEN=${{ secrets.GH_TOKEN }}",
  'curl -H "Authorization: Bearer $TOKEN"',
  'if password == "": input("Password: ")',
  '{"key": "name", "max_tokens": 4096, "token": "the"}',
  "PWD=/home/ann/project2/source",
  '{"pwd": "C:/Users/ann/project2", "pass": "12/15"}',
  "const key = sha256OfTheRequestBody",
  "http://localhost:3000/@scope/name",
  "task-runner-with-a-long-name-2024",
  "--- PASS: TestPresignedSignatureV4WithForwardedPrefix (0.00s)",
  "XMLHttpRequestUploadV2EventTarget x86_64-unknown-linux-gnu _ZNK2kj5ArrayIcE5sliceEmm",
  "_ZN4shop5Cache12Key$LT$T$GT$3get17hb89ef5f292e6a8f6E _$s7SwiftUI4TextV7StorageOWOy",
  "✅ **PASS**: **UNIT_TEST**で十分です。",
  " * - SHOP_API_KEY: Shopサーバー用APIキー",
  "this.apiKey=B,this.authToken=Q}withOptions(A){return new X({authToken:Q,...Z})}",
  "x.accessToken=Z.accessToken??null,Z.client&&f({apiKey:B=zG1('a'),awsSecretKey:Q=null,b:1})",
  "PASSWORD_MIN_LENGTH=12 API_KEY_FILE=/run/key TOKEN_URL=https://example.com/oauth2 MAX_TOKENS=4096",
  'secretName: shop-tls-2\npasswordError: "Too short"',
  '{"openai_api_key": "OPENAI_API_KEY", "password": "your-password-here"}',
  "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef: {}",
  'mysql -u root -p shop && mysql -p"$PASSWORD" && mkdir -p out && docker run -p 80:80 shop',
  `DB_PASSWORD="-p $DB_PASSWORD"; url="/v1?api_key=API_KEY>"; apikey: 'API key in your config'`,
  "await page.getByLabel('Email').fill('ann@example.com'); await page.getByLabel('Password').fill(password)",
  "docker login -u ann && ssh -p 2222 git@example.com",
  '- command: mysql\n  args: ["-u", "root"]\n- command: mkdir\n  args: ["-pv", "out"]',
  'THEME_KEY = "app.theme"\nAWS_SESSION_TOKEN: unset',
  'String OPTIONS_KEY = "options"; write("secret: "+value), {password:e.form.password}).then(f)',
  'get_from_env("password", "NEO4J_PASSWORD") or "s/token=x/api_key=REDACTED/g"',
  '{"apikey": "TableName"}, {"apikey": "Limit"}, {"apikey": "KMSKeyId"}, {"access_token": "bucket"}',
  "Password: incorrect",
  "docker run -u node -p 8080:80 shop; journalctl -u shop -p warning; top -u ann -p 12345678",
  'PASSWORD_PATTERN = r"\\w+"; parser.add_argument("--password-file", default="pass.txt")',
  "- name: password\n  default: null\n{PASSWORD_UPDATED:{value:40}}",
  `container_${"7ad041f3".repeat(8)} ctc_${"05a542d886".repeat(5)}`,
  "- name: HOST\n  value: db1.local\n- name: DB_PASSWORD\n  valueFrom: {}",
  "if not password:\n    return\npassword:\n  type: string",
  "**Password:** must be long",
  "redis://cache:6379/0 ann@example.com",
  "\x1b[32mpassed\x1b[0m",
  "git config --get github.token 2>/dev/null",
  "git clone https://annsmith42@bitbucket.org/a/b",
  "arn:aws:logs:*:*:log-group:shop app.py:120:if:else:pass",
  "user.password required",
  "| Password | Description |\n| password | varchar(255) |\n| API_KEY | sha256 |",
  'ssh-keygen -t rsa -N "" -f id && sqlplus / as sysdba',
  "The login page asks for a password twice.",
  `line.startsWith("${mark("BEGIN")}") || line === "${mark("END")}"`,
]

test.each(ordinary)("%j stays as it is", (text) => {
  expect(maskSecrets(text)).toBe(text)
})

test("masking twice is masking once", () => {
  const piece = fc.constantFrom(...tokens, ...inContext, ...FORMS, ...ordinary, ...keyLines, mark("BEGIN"), mark("END"))
  const texts = fc.array(fc.tuple(piece, fc.constantFrom(" ", "\n", "\\n", ", "))).map((all) => all.flat().join(""))
  fc.assert(
    fc.property(texts, (text) => {
      const once = maskSecrets(text.replaceAll("@@", body(9)))
      expect(maskSecrets(once)).toBe(once)
    }),
    { seed: 1, numRuns: 2000 },
  )
})

// Work that grew with the square of the text would not end before the runner gives up.
test.each([
  "key=",
  "token=a",
  'token="',
  "eyJ",
  "eyJ-",
  "sk-",
  "://a:",
  "curl ",
  "bearer ",
  "aB3",
  "a/",
  "pass",
  "<key>",
  "mysql ",
  "login ",
  "name: ",
  "| key ",
  ":*",
  "a.password ",
  "key.",
  "http ",
  "kind: Secret\n",
  "ENV ",
  "name: key\n1\t",
  "<key>\r\n+",
  "- value: a\n",
  " -u a -p ",
  'option("--key",',
  "a:\n ",
  "api key: ",
  "api key   = 1",
  'login",a,\n"a",\n"',
  "mysql\nargs:[",
  "1H",
  "mysql $(a|b)",
  "$(mysql ",
  'passwords:["',
  "\npassword: a b",
  "&lt;key&gt;",
  "A_CLIENT_ID=",
  "\x1b[mkey",
  mark("BEGIN"),
  body(60) + mark("END"),
])("half a megabyte of %j is masked to its end", (piece) => {
  const masked = maskSecrets(`${piece.repeat(500_000 / piece.length)}\n\n${tokens[3]}`)
  expect(masked.slice(-100)).not.toContain(body(40))
})

test.each(["sk-ant-", "Authorization: Bearer ", "password=", ""])("a token of 10 MB after %j is one mask", (before) => {
  expect(maskSecrets(before + "aB3xQ".repeat(2_000_000))).toBe(`${before.replace("sk-ant-", "")}[masked]`)
})

const secret = "winter" + "4711sun"

test.each<[string, (line: number) => string]>([
  ["arrows", (line) => `    ${line}→`],
  ["tabs", (line) => `    ${line}\t`],
  ["grep's matches", (line) => `deploy/app.yaml:${line}:`],
  ["grep's context", (line) => `deploy/app.yaml-${line}-`],
  ["added lines", () => "+"],
  ["removed lines", () => "-"],
])("bindings over several lines are masked behind %s", (_, gutter) => {
  for (const form of FORMS.filter((one) => one.includes("\n"))) {
    const shown = form
      .split("\n")
      .map((line, at) => gutter(at + 9) + line)
      .join("\n")
    for (const text of [shown, JSON.stringify(`${shown}\n`)])
      expect.soft(maskSecrets(text.replace("@@", secret))).toBe(text.replace("@@", "[masked]"))
  }
})

test.each([
  [`\x1b[01;31m\x1b[KDB_PASSWORD\x1b[m\x1b[K=${secret}`, "\x1b[01;31m\x1b[KDB_PASSWORD\x1b[m\x1b[K=[masked]"],
  [
    ` - name: DB_PASS\n-  value: ${secret}\n+  value: ${secret}`,
    " - name: DB_PASS\n-  value: [masked]\n+  value: [masked]",
  ],
  [`postgres://ann:p@ss/${secret}@db/shop`, "postgres://ann:[masked]@db/shop"],
  [`use fc-${"7ad041f3".repeat(4)}`, "use [masked]"],
  [`use pat-na1-${["7ad041f3", "fd62", "efce", "2564", "a916b067cd45"].join("-")}`, "use [masked]"],
  ['{"password": "TableName", "secret_key": "sesame"}', '{"password": "[masked]", "secret_key": "[masked]"}'],
  [`wandb login --relogin ${"7ad041f3".repeat(5)}`, "wandb login --relogin [masked]"],
  ["The `Set-Cookie: sid=7ad0` header needs HttpOnly.", "The `Set-Cookie: [masked]` header needs HttpOnly."],
  ["Your key is im-7Kqz2GHaXqOhj8moUdNbv4", "Your key is [masked]"],
  [`use xoxa-${"7Kqz2GHaXqOhj8moUdNbv4"}`, "use [masked]"],
  [`try admin:${body(32)} or ci-task:${body(32)}`, "try admin:[masked] or ci-task:[masked]"],
  [`https://person:${body(32)}@example.com`, "https://person:[masked]@example.com"],
  [`task:ghp_${body(36)}`, "task:[masked]"],
  ['Self::ShopApiSecret => "shop_api_sesame"', 'Self::ShopApiSecret => "[masked]"'],
  ['DbPassword = "db_password"; JWT_SECRET = "jwt_secret"', 'DbPassword = "[masked]"; JWT_SECRET = "[masked]"'],
  ["DB_PASSWORD=~/k29dLq0", "DB_PASSWORD=[masked]"],
  [`pyotp.TOTP("${base32}")`, 'pyotp.TOTP("[masked]")'],
  [`oathtool -b ${base32}`, "oathtool -b [masked]"],
  [`Your 2FA seed is ${base32}`, "Your 2FA seed is [masked]"],
  [`use ${base32}W4 or acme_${base32}`, "use [masked] or [masked]"],
  [`use ay2/l/${body(34)}`, "use [masked]"],
  ["./map -admin-password hunter2 -port 80", "./map -admin-password [masked] -port 80"],
  ["./map \\\n  -session-secret 'open sesame'", "./map \\\n  -session-secret '[masked]'"],
  ['["-db-password", "hunter2"]', '["-db-password", "[masked]"]'],
  ["consul members -token k29dLq0", "consul members -token [masked]"],
  ["Add-Host -AdminPassword hunter2 -ApiKey k29dLq0", "Add-Host -AdminPassword [masked] -ApiKey [masked]"],
  ["run --db_password hunter2 --smtp-pass sesame", "run --db_password [masked] --smtp-pass [masked]"],
  ["run --api-key-prod k29dLq0", "run --api-key-prod [masked]"],
  ["Set-Cookie: sid=7ad0; HttpOnly; Path=/; SameSite=Lax", "Set-Cookie: [masked]; HttpOnly; Path=/; SameSite=Lax"],
  ["Set-Cookie: a=1; Path=/, sid=7ad0; Secure", "Set-Cookie: [masked]; Secure"],
  ["Cookie: a=1; path=/; sid=7ad0", "Cookie: [masked]"],
  ["./map -smtp-password qwer tyui asdf ghjk -port 80", "./map -smtp-password [masked] -port 80"],
  ["SMTP_PASSWORD=qwer tyui asdf ghjk\nPORT=80", "SMTP_PASSWORD=[masked]\nPORT=80"],
  [`**PASS**: ${secret}`, "**PASS**: [masked]"],
  [`✅ **Password**: ${secret}`, "✅ **Password**: [masked]"],
  ["SHOP_API_KEY: K29dLq0を使用", "SHOP_API_KEY: [masked]"],
  ["password: Sesameです", "password: [masked]"],
  ["password: A.this.1;x", "password: [masked]"],
  [`this.apiKey=B,this.password="${secret}"`, 'this.apiKey=B,this.password="[masked]"'],
  [`$argon2id$v=19$s7${body(32)}`, "$argon2id$v=19$[masked]"],
  ["password: my2Cents", "password: [masked]"],
  ["API_KEY=xKqPzLmNvB", "API_KEY=[masked]"],
])("%j becomes %j", (text, masked) => {
  expect(maskSecrets(text)).toBe(masked)
})

test("a text can be masked as a whole with each line left in its place", () => {
  const lines = [mark("BEGIN"), ...keyLines, mark("END"), "- name: DB_PASSWORD", `  value: ${secret}`, "Run it."]
  const masked = maskKeepingLines(lines.join("\n")).split("\n")
  expect(masked.slice(5)).toEqual([mark("END"), "- name: DB_PASSWORD", "  value: [masked]", "Run it."])
  expect(masked.join()).not.toMatch(/aB3d|Qz7w/)
})

test.each(["password    @@", "Key  Value\nDB_PASSWORD\t@@\n", "  password @@", "   3→api_key @@", "db.password @@"])(
  "a line of a name and a value loses the value: %j",
  (form) => {
    for (const text of [form, JSON.stringify(`\n${form}\n`)])
      expect(maskSecrets(text.replace("@@", "swordfish1"))).toBe(text.replace("@@", "[masked]"))
  },
)

test.each([
  "evals/lr=3e-05-seed=1-tokens=28795904000_heavy.json",
  "seed=1-tokens=206682316800/checkpoints/epoch_6.pt",
  "seed=1-tokens=28795904000avg=poly_64",
  "s3_key=exports/2024-01-01/part0001.csv",
  `registry: public.ecr.aws/acme/bench:${body(32)}-v1`,
  'Command `grep "PASSWORD="` ended with 0.',
  'dumps({"secretKey": secret_key}).encode()',
  "API_KEY\t2024-05-01T12:00:00Z",
  "  password NVARCHAR(255)",
  "\tPrivateKey secp256k1.Key",
  "PASS test123abc",
  "- **Add to access token**: ON",
  "image: ghcr.io/external-secrets/external-secrets:v1.3.2",
  "EXIT_PASS1=0",
  "src/password.ts:12:import a\nsecrets.timeout = 30000ms\npassword.min.length=12chars\nsecret.py: line12",
  "API_KEY=process.env.API_KEY\nDB_PASSWORD=read(\n  path)\nSECRET=load(path)",
  "(ALL) NOPASSWD: /usr/sbin/sysctl",
  "web3AuthNetwork: WEB3AUTH_NETWORK.MAINNET,",
  "const MISSING_API_KEY_WARNING =\n  'Set the variable to use the service.'",
  "The only match is `ghp_xxxxxxxxxxxxxxxxxxxx`.",
  "Built image im-7Kqz2GHaXqOhj8moUdNbv4 in 104s",
  "INSERT INTO users (name, password, password_hint) VALUES ('ann', $1, 'a pet')",
  'mysql -e "select 1"; mkdir -pv "out" -m 700',
  'password = input("Password")',
  "args:\n  - --password\n  - --verbose",
  'var tokenType string = "Bearer"',
  "  apiKey: apiKey!,",
  '{"confirmPassword": "Confirm Password", "forgotPassword": "Forgot your password?"}',
  'set_cookie(key="access_token", value=access_token), write(key: masterKey, value: base64.encode(bytes))',
  "**Password hashing:** Argon2id",
  "privateKey: auth.pair!.privateKey,",
  "resetPassword: protectedProcedureWithoutTracing\n    .input(schema)",
  "| `privateKey` | `Uint8Array` | raw |",
  "Authorization: Bearer REDACTED, or https://ann:$GH_TOKEN@example.com",
  'existingSecret: shop-login\nSSH_KEY=$HOME/.ssh/id\napiKey: "{file:~/key}"',
  'echo "${GH_TOKEN:0:10}" "${DB_PASSWORD:?required}"',
  '{"artifactKey": "reports/job-1.md", "CREATE_KMS_KEY": "kms/key/create"}',
  "  private_key: &zeroize::Zeroizing<Vec<u8>>,",
  `const wallet = "0x${"d8dA6BF2".repeat(5)}"`,
  'It contains "PASSWORD=". Let me look.',
  "connect(\n  password=db_password\n)\nself.password=password\nuser = {\n  password: new_password\n}",
  "  password: hashed_password,\n  secret: clientSecret\n",
  "type OAuth2Options = IOAuth2ClientOptions;\nweb3AuthNetwork: WEB3AUTH_NETWORK_TYPE;",
  "**Secret sharing:** Web3Auth says how to login to Web3Auth - see there",
  '{"showSecretKey": "Secret Key:", "importPrivateKey": "Private Key", "orUsePassword": "OR USE PASSWORD"}',
  '{"weakPassword": "Password is too weak. Use at least 8 characters."}',
  "DOM_KEY_LOCATION_LEFT: \x1b[33m1\x1b[39m,",
  "<path d='M180 60H60V240H180V60ZM240 300H0V0Z'/>",
  'Unwrap it with privateKey: `const key = await unwrap(it)`, {"privateKey": "(64 hex digits)"}',
  'RATE_LIMIT_KEY = "2fa_attempts:"',
  "Public key: 7ad041f37ad041f37ad041f3, cache key: 7ad041f37ad041f37ad041f3",
  'grep -o "PASSWORD=X[A-Z0-9]*W" -e "PASSWORD=X.{16}W"',
  'Self::ShopApiKey => "shop_api_key",\nSelf::ShopApiSecret => "Shop API Secret",',
  'enum Grant { ClientSecret = "client_secret" }',
  "git config --global user.signingkey ~/.ssh/id_ed25519.pub",
  `No field \`image\` of \`person:${body(32)}\`, in {"entityId":"task:${body(24)}"}`,
  "git credential fill | sed -n 's/^password=//p'",
  "signingkey = $KEYDIR/id.pub",
  "@@ -1 +1 @@\n-password rules apply\n    12→-secret handling moved",
  "openssl req -key server.key -keyout out.pem --password-file pw.txt --max-tokens 4096 --no-password shop",
  "pw = 12.5; pw = width / 2; pw=pw2; const { pw, ph } = size",
  `gh project item-add PVT_kwDO${body(12)} PVTI_lAHO${body(20)}`,
  'strchr("bcdfghjklmnpqrstvwxyzBCDFGHJKLMNPQRSTVWXYZ", letter)',
  "sFFFs.FFsFFsFFsFFsFFsFFsFFFFsFFsFFs..FFsFFs...F.FF [ 16%]",
  '{"CountryKey":"4be10ac2-0673-4b13-83fc-e15c72909611"}',
  "**No auth token**: `bun publish` had none.",
  "It sends `Authorization: Basic base64(user:token)`.",
  `"RepoSum": "r1:${body(43)}="`,
  `for layer in ${base32}; do ls "$layer"; done`,
  `lowerdir=/var/lib/docker/overl\nay2/l/${base32}:/var/lib`,
  `Checking /var/lib/docker/overlay2/l/AB\n${base32.slice(2)}/app/main.db-wal`,
  `${"7q2kz9xw".repeat(4)}-libunwind-1.8.1`,
  "HostKeyAlgorithms sk-ssh-ed25519-cert-v01@openssh.com,sk-ecdsa-sha2-nistp256-cert-v01@openssh.com",
])("%j holds no secret", (text) => {
  expect(maskSecrets(text)).toBe(text)
})

test("a URL keeps its port and path around a token", () => {
  expect(maskSecrets(`http://localhost:5000/tx/${body(64)}`)).toBe("http://localhost:5000/tx/[masked]")
})

test.each([1, 16, 31])("a key that a terminal wrapped after %i digits is masked on both lines", (at) => {
  const digits = "7f15a139".repeat(4)
  const wrapped = (name: string) => `open /?${name}=${digits.slice(0, at)}\n ${digits.slice(at)}\n Agents: 1`
  expect(maskSecrets(wrapped("api_key"))).toBe("open /?api_key=[masked]\n [masked]\n Agents: 1")
  expect(maskSecrets(wrapped("commit"))).toBe(wrapped("commit"))
})

test.each([
  ["whose first line is a token by itself", [`ghp_${body(36)}`, body(10)]],
  ["with marks in it", [`${body(20)}<__>${body(4)}:`, body(10)]],
  ["over several lines", ["xa", body(80), body(80), body(14)]],
])("a wrapped key %s is masked to its end", (_, lines) => {
  for (const end of ["\n", "\r\n", "\\n"])
    expect(maskSecrets(`Engine(api_key='${lines.join(end)}')`)).toBe(
      `Engine(api_key='${lines.map(() => "[masked]").join(end)}')`,
    )
})

test("a key is masked wherever a terminal wrapped its argument", () => {
  const line = `api_key='${"k7Qz-9f2".repeat(4)}'`
  for (let at = 1; at < line.length; at++) {
    const masked = maskSecrets(`Engine(${line.slice(0, at)}\n${line.slice(at)}, on=True)`)
    expect(masked.replaceAll(/\n|\[masked\]/g, "")).toBe("Engine(api_key='', on=True)")
    expect(maskSecrets(masked)).toBe(masked)
  }
})

test.each([
  [0, "\n'[masked]'"],
  [1, "'[masked]\n[masked]'"],
  [10, "'[masked]\n[masked]'"],
])("a key in quotes that a terminal wrapped after %i characters is masked", (at, masked) => {
  const value = `'${"7f15a139".repeat(4)}'`
  const wrapped = (name: string) => `Engine(${name}=${value.slice(0, at)}\n${value.slice(at)}, on=True)`
  expect(maskSecrets(wrapped("api_key"))).toBe(`Engine(api_key=${masked}, on=True)`)
  expect(maskSecrets(wrapped("commit"))).toBe(wrapped("commit"))
})

test.each([
  `"apiKey": "!op read 'op://vault/item/credential'"`,
  "Used for the --api-key flag.",
  "usage: sync [--client-secret PATH]",
  "SELECT t FROM Tokens t WHERE t.authToken = :authToken",
  'TypeAccessToken = "urn:ietf:params:oauth:token-type:access_token"',
  "bundle config set mirror.https://rubygems.org https://gems.shop.dev",
])("%s holds no secret", (text) => expect(maskSecrets(text)).toBe(text))

test.each(["<password>@@</password>", "&lt;password&gt;@@&lt;/password&gt;", "&password=@@"])(
  "50,000 secrets in %j, with no space between them, are masked one by one",
  (form) => {
    const filled = (value: string) => form.replace("@@", value).repeat(50_000)
    expect(maskSecrets(filled("hunter2")) === filled("[masked]")).toBe(true)
  },
)
