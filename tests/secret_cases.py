"""Made-up credentials by kind, and texts that only look as if they had one. All are model-written.

In a text with a credential, ⟦ and ⟧ mark exactly what must be starred. Tokens are put together here, so that no scanner
takes this file for a leak.
"""

from base64 import b64encode, encodebytes

RANDOM = "q8Zr41LmT0xWv7Kd" + "Pn3Bs9Hy2Fc6Ju5A"
HEX = "9f3c1a7be0d24c58" + "a6b1e7f09d3c5a42"
UUID = "123e4567-e89b-12d3-a456-426614174000"


def _lines(block: str) -> list[str]:
    """One text a line, in which ↵ is a line break."""
    filled = block.replace("RANDOM", RANDOM).replace("HEX", HEX).replace("UUID", UUID)
    return [line.replace("↵", "\n") for line in filled.strip().splitlines()]


_PREFIXES = (
    "gh|p_ github|_pat_ gl|pat- xo|xb-12- AI|za ya|29. GOC|SPX- sk|-ant-api03- sk|-proj- sk|_live_ wh|sec_ h|f_ np|m_"
    " hv|s. dckr|_pat_ shp|at_ xa|i- pp|lx- PM|AK- nt|n_ ts|key-auth- dp|.pt. lin|_api_"
)

SECRETS = {
    "shapes": [f"try ⟦{prefix.replace('|', '')}{RANDOM}⟧." for prefix in _PREFIXES.split()]
    + [
        "id ⟦AK" + "IAABCDEFGH12345678⟧",
        f"⟦ey{'J'}{RANDOM}.{RANDOM}.c2ln⟧ came back",
        f"https://hooks.slack{'.com'}/services/⟦T01/B02/{RANDOM}⟧",
        f"https://discord.com/api/web{'hooks'}/123456789012345678/⟦{RANDOM}⟧",
        f"bot 123456789:⟦A{'A'}{RANDOM}⟧",
        f"-----BEGIN PRIVATE{' KEY'}-----⟦\n{RANDOM}\n{RANDOM}⟧\nand then it was cut off",
        f'{{"private_key": "-----BEGIN PRIVATE{" KEY"}-----⟦\\n{RANDOM}\\n⟧-----END PRIVATE KEY-----\\n"}}',
    ],
    "extent": _lines(r"""
My password is ⟦Vex&4mor3x⟧.
password: ⟦k@ss;w9rd(77⟧
DB_PASSWORD=⟦$t0rmyNight!⟧
password: ⟦Vex&mor=9x⟧
DB_PASS=⟦Vex9\ mor7⟧
export DB_PASS='⟦it'\''s9Plum⟧'
password=⟦ab(3)Xy!99q⟧
password = "⟦two blue, lamps; & more⟧"
password: '⟦it''s-a-Vex9⟧'
{"password": "⟦ab\"cd,9x⟧", "user": "ana"}
passphrase: ⟦correct horse battery staple⟧
My passphrase is ⟦purple otter lamp river⟧, keep it safe.
WIFI_PASSWORD=⟦purple otter lamp⟧
password: |↵  ⟦Vexmor9 line↵  second line⟧↵user: ana
password: >-↵  ⟦Vexmor9x⟧↵
Password:↵⟦Vexmor9x⟧
The password is:↵↵```↵⟦Vexmor9x⟧↵```
SMTP_PASS=⟦a,b#c9Vex⟧ # rotated in May
password: ⟦pässwörd9ü⟧
(password: ⟦Vexmor9x⟧)
The password is “⟦blue otter 9⟧”.
app password: ⟦qwfp zxcv arst neio⟧
"""),
    "escaped": _lines(r"""
{"body": "{\"password\": \"⟦Vexmor9x⟧\"}"}
{"a": "{\"b\": \"{\\\"api_key\\\": \\\"⟦RANDOM⟧\\\"}\"}"}
{"out": "USER=ana\nDB_PASSWORD=⟦Vexmor9x⟧\nPORT=5432"}
{"out": "a\\nPASS=⟦Vexmor9x⟧\\nb"}
{"cmd": "export TOKEN=\"⟦RANDOM⟧\" && run"}
{"cmd": "mysql -u root -p⟦Vexmor9x⟧"}
{"url": "postgres:\/\/ana:⟦Vexmor9x⟧@db\/shop"}
{"h": "{\"Authorization\": \"Bearer ⟦RANDOM⟧\"}"}
"""),
    "commands": _lines(r"""
mysql -h db -u root -p⟦Vexmor9x⟧ shop
mysqldump -uroot -p'⟦Vex mor$9⟧' shop > out.sql
psql --password ⟦swordfish⟧ --host db
tool --api-key=⟦RANDOM⟧ run
["--token", "⟦RANDOM⟧"]
curl -s -u ana:⟦Vexmor9x⟧ https://example.com
curl --user "ana:⟦Vex mor9⟧" https://example.com
curl -H 'X-Api-Key: ⟦RANDOM⟧' https://example.com
sshpass -p ⟦Vexmor9x⟧ ssh ana@host
docker login -u ana -p ⟦Vexmor9x⟧ registry.example.com
echo ⟦Vexmor9x⟧ | docker login -u ana --password-stdin
echo 'ana:⟦Vexmor9x⟧' | sudo chpasswd
redis-cli -h cache -a ⟦Vexmor9x⟧ ping
PGPASSWORD=⟦swordfish⟧ psql -h db
setx API_TOKEN "⟦RANDOM⟧"
$env:DB_PASSWORD = "⟦swordfish⟧"
ENV DB_PASSWORD ⟦swordfish⟧
aws configure set aws_secret_access_key ⟦RANDOM/Kx+9⟧
npm config set //registry.example.com/:_authToken ⟦RANDOM⟧
kubectl create secret generic db --from-literal=password=⟦Vexmor9x⟧
CREATE USER 'ana'@'%' IDENTIFIED BY '⟦swordfish⟧';
ALTER ROLE ana WITH LOGIN PASSWORD '⟦swordfish⟧';
sqlcmd -S db -U sa -P ⟦Vexmor9x⟧
sqlplus scott/⟦Vexmor9x⟧@orcl
htpasswd -b .htpasswd ana ⟦Vexmor9x⟧
openssl pkcs12 -export -passout pass:⟦Vexmor9x⟧
keytool -list -storepass ⟦Vexmor9x⟧
smbclient //srv/share -U ana%⟦Vexmor9x⟧
java -Ddb.password=⟦Vexmor9x⟧ -jar app.jar
tool -u ana -p ⟦Vexmor9x⟧
unzip -P ⟦Vexmor9x⟧ a.zip
"""),
    "settings": _lines(r"""
db_pass: ⟦Vexmor9x⟧
DATABASE_PASSWORD     = ⟦Vexmor9x⟧
password = ⟦swordfish⟧
  password: ⟦swordfish⟧↵  port: 5432
JWT_SECRET=⟦keyboardcat⟧
STRIPE_KEY_PROD=⟦RANDOM⟧
SECRET_KEY_BASE=⟦HEX⟧
HEROKU_API_KEY=⟦UUID⟧
spring.datasource.password=⟦Vexmor9x⟧
POSTGRES_PASSWORD: ${DB_PASSWORD:-⟦Vexmor9x⟧}
<password>⟦Vex mor9⟧</password>
<add key="ApiKey" value="⟦RANDOM⟧" />
<property name="password">⟦swordfish⟧</property>
<key>Password</key><string>⟦Vexmor9x⟧</string>
<user name="ana" password="⟦swordfish⟧"/>
{"name":"DB_PASSWORD","value":"⟦Vexmor9x⟧"}
{"value":"⟦Vexmor9x⟧","name":"DB_PASSWORD"}
INSERT INTO users (name, password) VALUES ('ana', '⟦Vexmor9x⟧');
GITHUB_PAT=⟦RANDOM⟧
- name: DB_PASSWORD↵  value: ⟦Vexmor9x⟧
machine example.com login ana password ⟦swordfish⟧
db.example.com:5432:shop:ana:⟦Vexmor9x⟧
//registry.example.com/:_authToken=⟦UUID⟧
{"auths": {"r": {"auth": "⟦YW5hOlZleG1vcjl4⟧"}}}
requirepass ⟦swordfish⟧
#define WIFI_PASSWORD "⟦swordfish⟧"
<Password><![CDATA[⟦Vex<mor9⟧]]></Password>
bindpw ⟦Vexmor9x⟧
psk="⟦blue otter lamp⟧"
Server=db;User Id=sa;Password=⟦Vex!mor9⟧;Encrypt=true
AccountName=a;AccountKey=⟦RANDOM==⟧;EndpointSuffix=core.example.net
jdbc:mysql://db/shop?user=ana&password=⟦Vexmor9x⟧&ssl=true
jdbc:oracle:thin:scott/⟦Vexmor9x⟧@db:1521:orcl
ana:⟦Vexmor9x⟧@tcp(db:3306)/shop
redis://:⟦Vexmor9x⟧@cache:6379
mongodb+srv://ana:⟦Vex@mor/9#x⟧@cluster.example.net/shop
https://⟦HEX⟧@git.example.com/a/b.git
https://maps.example.com/api?key=⟦RANDOM⟧&q=paris
https://a.example.net/c/f?sv=2024&sig=⟦RANDOM%3D⟧
https://b.example.com/f?X-Amz-Expires=60&X-Amz-Signature=⟦HEX⟧
Authorization: Basic ⟦YW5hOnZleG1vcg==⟧
Authorization: token ⟦HEX⟧
Cookie: theme=dark; sessionid=⟦HEX⟧; lang=en
Set-Cookie: sid=⟦RANDOM⟧; HttpOnly
**Password:** ⟦Vexmor9x⟧
- **API key**: `⟦RANDOM⟧`
| Password | ⟦Vexmor9x⟧ |
Use ⟦Vexmor(9)⟧ as the password.
| User | Password | Role |↵|---|---|---|↵| ana | ⟦Vexmor9x⟧ | owner |↵| bo | `⟦Tern!44x⟧` | guest |
user,password↵ana,⟦Vexmor9x⟧↵bo,⟦swordfish⟧
const apiKey: string = '⟦RANDOM⟧';
password := "⟦swordfish⟧"
'password' => '⟦swordfish⟧',
os.environ["API_KEY"] = "⟦RANDOM⟧"
password = os.getenv("DB_PASSWORD", "⟦Vexmor9x⟧")
define('DB_PASSWORD', '⟦swordfish⟧');
conn.setPassword("⟦swordfish⟧");
requests.get(url, auth=("ana", "⟦Vexmor9x⟧"))
"""),
    "near a name": _lines(r"""
Secret Access Key [None]: ⟦RANDOM⟧
page.getByLabel('Password').fill('⟦Vex74!mor⟧');
cy.get('#password').type('⟦Vex_mor2_x⟧')
{"selector": "#password", "text": "⟦Vex!Mor207⟧"}
{↵ "Name": "/shop/password",↵ "Type": "SecureString",↵ "Value": "⟦Vexmor9x⟧"↵}
map[Accept:[*/*] X-Auth-Token:[⟦HEX⟧]]
Auth Token↵↵⟦HEX⟧
PASSWORD ana = ⟦RANDOM⟧
The runner's token (⟦RANDOM⟧) goes in the config.
the token I got back was ⟦RANDOM⟧ but it fails
my pasword is ⟦swordfish⟧
I use one passwrd, ⟦Vexmor2011!⟧, everywhere
new mysqli("localhost", "shopUser1x", "⟦Vexmor9x⟧", "shop");
jwt.sign({ sub: id }, "⟦vexmor-Kq72-signing⟧");
Environment="BACKUP_PASSWORD=⟦two blue lamps⟧"
The passcode for Ana's phone is ⟦582047⟧.
proxy_set_header Authorization "Basic ⟦YW5hOnZleG1vcg==⟧";
"""),
    "printed tables": _lines(r"""
 name | password↵------+---------↵ ana  | ⟦Vexmor9x⟧↵(1 row)
+------+----------+↵| name | password |↵+------+----------+↵| ana  | ⟦Vexmor9x⟧ |↵+------+----------+
│ user     │ ana      │↵│ password │ ⟦Vexmor9x⟧ │
│ user │ password │↵├──────┼──────────┤↵│ ana  │ ⟦Vexmor9x⟧ │
"""),
    "other names and shapes": _lines(r"""
keytool -destkeypass ⟦Vexmor9x⟧ -list
p/w: ⟦Vexmor9x⟧
{"field":"Password","text":"⟦Otter4Lantern⟧"}
"""),
    "plainly named": _lines(r"""
My password is ⟦Vexmor(9)⟧
DB_PASSWORD=⟦Vexmor(9)⟧
I changed my password to ⟦Tr0ub4dor[3]⟧.
password: ⟦i love my cat 42⟧
password: ⟦my dog has fleas⟧
The wifi password is ⟦let me in 123⟧.
My password is ⟦MyTestPassword⟧
password: ⟦$ecret⟧
{"password": "⟦ABC-1234⟧"}
My password is ⟦butterfly⟧
My password is ⟦darkness⟧.
DB_PASSWORD=⟦morning⟧
The wifi password is ⟦Blue.Otter⟧
my password is ⟦1990-05-17⟧
"""),
    "encoded": [
        f"cat .env | base64\n⟦{encode(b'#' * lead + b'A=1' * 40 + b' DB_PASSWORD=Vexmor9x').decode().strip()}⟧\nSo far"
        for encode in (b64encode, encodebytes)
        for lead in range(3)
    ],
    "a word": _lines(r"""
POSTGRES_USER: shop↵POSTGRES_PASSWORD: ⟦shop⟧↵Use shop for orders.
password: ⟦admin⟧↵Use admin pages with care.
DB_PASSWORD=⟦kiln-works⟧↵Clone kiln-works first.
My password is ⟦sunshine⟧. We had sunshine all week.
My PIN is ⟦2024⟧. We moved in 2024.
password: ⟦swordfish⟧↵Log in with ⟦swordfish⟧ each time.
"""),
    "speech": _lines(r"""
my password is ⟦swordfish⟧ thanks
The password for the staging db at db.example.com is ⟦Vexmor9x⟧
I changed my password, it is now ⟦Vexmor9x⟧
I changed the wifi password to ⟦marmalade⟧.
We rotated the password from ⟦Vexmor8x⟧ to ⟦Vexmor9x⟧.
The password has been reset to ⟦Vexmor9x⟧.
Here's the password you asked for: ⟦Vexmor9x⟧
Forgot the password? It's ⟦Vexmor9x⟧.
Username ana, password ⟦swordfish⟧
The password I use for Gmail is ⟦swordfish⟧.
the wifi pw is ⟦sunflower⟧ and the network is Home5G
My passphrase is ⟦my dog eats the blue shoes⟧.
Try ⟦Vexmor9x⟧, that's the admin password.
The zip is encrypted with ⟦Vexmor9x⟧
Grafana: admin / ⟦Vexmor9x⟧
the code for the safe is ⟦12-34-56⟧
Recovery code: ⟦ABCD-EFGH-IJKL-MNOP⟧
We're using ⟦Kestrel88⟧ for the database password
What's the password?↵⟦Kestrel88⟧
WiFi key: ⟦latte2go⟧
You'll need the passcode, which is ⟦774410⟧.
admin:⟦Orchid2019⟧ opens the router
user ana, pw ⟦Vexmor9x⟧
Connect as ana with password ⟦Vexmor9x⟧ and tell me.
Use ⟦Vexmor9x⟧ as the password.
⟦Vexmor9x⟧ is my wifi password.
Log in with admin / ⟦Vexmor9x⟧
The creds are ⟦ana:Vexmor9x⟧
Staging login: ana@example.com / ⟦Vexmor9x⟧
Sign in as ana with ⟦Vexmor9x⟧.
my pin is ⟦4821⟧
The PIN for my card is ⟦48 21 77⟧.
The door code is ⟦7731#⟧
CVV ⟦482⟧
My recovery codes are ⟦8f3k-29dk⟧, ⟦1m4p-77qa⟧ and ⟦0z9x-31bb⟧.
Backup codes:↵⟦1234 5678⟧↵⟦8765 4321⟧
My seed phrase is ⟦ripple oven walnut debris canal tiger lemon orbit fossil giant mango velvet⟧
My OpenAI key is ⟦RANDOM⟧
Here is the token for the bot: ⟦RANDOM⟧
The license key is ⟦7KQ2M-X9PLD-44RTZ-QW8NB⟧.
Mein Passwort ist ⟦Vexmor9x⟧.
Mi contraseña es ⟦Vexmor9x⟧
Mot de passe : ⟦Vexmor9x⟧
Пароль: ⟦Vexmor9x⟧
我的密码是⟦Vexmor9x⟧，谢谢
"""),
}

PLAIN = {
    "placeholders": _lines(r"""
export MAPS_API_KEY=your-key-here
password: <your password>
API_KEY=YOUR_API_KEY
DB_PASSWORD=changeme
token: xxxxxxxxxxxx
OPENAI_API_KEY=sk-...
BILLING_SECRET=sk_live_...
OPENAI_API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxx
password: ********
"password": "[REDACTED]"
postgres://user:password@localhost/db
postgresql://postgres:postgres@localhost/shop
API_KEY='test-mock-api-key', accessToken='access-token', DB_PASSWORD=testpass
Authorization: Bearer <token>
curl -u user:pass https://example.com
DB_PASSWORD=↵DB_HOST=db1.example
PASSWORD= USER=ana99x
"""),
    "references": _lines(r"""
DB_PASSWORD=${DB_PASSWORD}
HOOK_SECRET="/hook_$(openssl rand -hex 16)"
textbox "Password" [ref=e7]
run shop --secret SHOP_TOKEN,target=TOKEN
See that they pass: `check_notes(kind="Meeting")`
mysql -u root -p"$MYSQL_PWD" shop
password: {{ vault_db_password }}
token: ${{ secrets.GITHUB_TOKEN }}
password=%DB_PASS%
apiKey: config.maps.apiKey,
password: op://prod/db/password
The password is in secret/data/prod/db.
password: vault:secret/data/db#password
PASSWORD_FILE=/run/secrets/db_password
PWD=/home/ana/project
secretName: db-credentials-v2
The API key is OPENAI_API_KEY.
password: !Ref DbPassword
secret: arn:aws:secretsmanager:eu-west-1:123456789012:secret:db-Ab12Cd
redis://ana:${PASS}@cache
password:↵  secretKeyRef:↵    name: db
"""),
    "code": _lines(r"""
def login(user: str, password: str) -> None:
password: Optional[str] = None
password: string;
password = getpass.getpass("Password: ")
self.password = value
connect(user=user, password=db_password)
token = tokens[0]
token = response.json()["access_token"]
const token = await getToken();
password = input("Password: ") or other("x")
print("password: " + shown + "!")
if password == other:
"password": "Enter your password"
PASSWORD_FIELD = "user_password"
password VARCHAR(255) NOT NULL,
credentials: 'include'
<input type="password" name="password">
--password PASSWORD  the password to use
sorted(rows, key=by_sha256_digest)
mysql -u root -p shop
docker run -p 8080:80 -u 1000:1000 mongo
To allow it, pass `allow_module_level=True`.
def sign(self, key: Ed25519PrivateKey):
TOKEN = "[a-zA-Z_][a-zA-Z0-9_-]*"
Driver(user=neo4j_user, password=neo4j_password)
password=`cat pw.txt`
mkdir -p build/out2024
| password | string | The user's password |
"""),
    "counts and ids": _lines(r"""
max_tokens: 4096
The token limit is 128000.
"input_tokens": 123456
password_min_length = 12
TOKEN_TTL=3600
commit HEXa1b2c3d4 fixed the password reset
The idempotency key is UUID.
cache_key: HEX
session_id=UUID
public_key: RANDOM
ssh-ed25519 AAAAC3NzaC1lZDI1NTE5RANDOM ana@host
password_hash: $2b$12$RANDOM
next_page_token: RANDOM
PARTITION_KEY=customer_id
The pk_customer_orders_2024 index is slow.
Branch sk-1234-fix-the-login-form is merged.
The exit code is 1234.
The zip code is 94110.
Pin numpy to 1.26.4.
GPIO pin 17 is high.
https://example.com:8080/a@b
"""),
    "near a name": _lines(r"""
HEXa1b2c3d4 reset the password
Rotate the API key (HEXa1b2c3d4)
Refresh the token↵HEXa1b2c3d4 Add tests
Invalid API key (request req_RANDOM)
token refresh failed request_id=RANDOM
{"event": "password", "user": "Ana2024x", "id": "RANDOM"}
Failed password for deploy01 from 10.0.0.3
The API key works with Meta-Llama-3-8B-Instruct
The password is hashed with PBKDF2WithHmacSHA256
arn:aws:secretsmanager:eu-west-1:123456789012:secret:ShopDatabase-a1b2c3
from settings import NEO4j_PASSWORD, NEO4j_USER
jwt.sign(payload, key, "HS256")
Restored from key: Linux-node-HEXa1b2c3d4
PublicKeyToken=0982a7c17070fb4f
'password' => 'required|min:8',
"""),
    "manuals and sources": _lines(r"""
The password goes through "Base64Decode" first.
**To delete the account password policy**↵
    username, password = pieces
    check_x509_api_credentials as check_x509_api_credentials,
:type credentials: :py:class:`~shop.Login2Details`
"LockToken": "UUID"
See help/w: Vexmor9x wrote it.
"""),
    "stock logins, routes and patterns": _lines(r"""
POSTGRES_PASSWORD: postgres
MINIO_ROOT_PASSWORD=minioadmin
Session Key: agent:main:telegram:direct:5550001234
grep -oP 'SMTP_PASSWORD=\K.+' .env
sed -i "s/API_KEY=.*/API_KEY=$NEW/" .env
grep -E 'DB_PASSWORD=\S+' .env
VGhlIHBhc3N3b3JkIGlzIG1hbmRhdG9yeS4=
"""),
    "named, and no value": _lines(r"""
password: varchar(255)
password: String(128)
password = parts[1]
password: $hash,
password: SecretStr
The password is stored on line 42
The password is on page 3.
Password: minimum length 8
password: I forgot it
My password is my birthday
My password is embarrassing.
The password is SHA-256.
The password is gibberish.
The password is NotSet
Forgot password: AUTH-1234
Hand the password to Hasher(12).
"""),
    "talk": _lines(r"""
We moved credentials to 1Password.
The CSRF token is HttpOnly.
The password is mandatory.
The password is hashed using bcrypt.
The password is case-sensitive.
The password is at least 12 characters long.
The password is SHA-256 hashed.
My password is too short.
The password was reset yesterday.
The password is the same as before.
Passwords are stored encrypted.
Send the password to Alice.
Send the credentials to ana@example.com.
Our password manager is Bitwarden.
The password policy is NIST-800-63B.
The password reset bug is AUTH-1234.
Password: required
password: see the runbook
The design token is color-primary-500.
The secret is patience.
The key is consistency.
The token is valid for 24h.
Auth: OAuth2
Log in with Google / GitHub.
Sign in with SSO and 2FA.
All tests pass on python3.12.
My boarding pass is AB1234X.
Use bcrypt for the password.
What is the password?
The password prompt shows on Windows11.
The file starts with -----BEGIN PRIVATE KEY----- and is kept in the vault.
Das Passwort ist abgelaufen.
"""),
}
