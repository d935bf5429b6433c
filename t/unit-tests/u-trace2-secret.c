#include "unit-test.h"
#include "strbuf.h"
#include "trace2/tr2_secret.h"

static void check(const char *text, const char *expect)
{
	struct strbuf actual = STRBUF_INIT;
	const char *limit = text + strlen(text), *secret, *end;
	struct tr2_secret_search search = TR2_SECRET_SEARCH_INIT(text, limit);

	while ((secret = tr2_secret_next(&search, &end))) {
		strbuf_add(&actual, text, secret - text);
		strbuf_addch(&actual, '*');
		text = end;
	}
	strbuf_addstr(&actual, text);
	cl_assert_equal_s(actual.buf, expect);
	strbuf_release(&actual);
}

static void check_kept(const char *text)
{
	check(text, text);
}

static bool is_key(const char *key)
{
	return tr2_secret_is_key(key, strlen(key));
}

/* In both strings "|" parts the arguments. */
static void check_argv(const char *argv, const char *expect)
{
	struct tr2_secret_command command = TR2_SECRET_COMMAND_INIT;
	struct strbuf actual = STRBUF_INIT;

	while (*argv) {
		size_t len = strcspn(argv, "|");

		if (tr2_secret_is_argument(&command, argv, len))
			strbuf_addch(&actual, '*');
		else
			strbuf_add(&actual, argv, len);
		argv += len;
		if (*argv)
			strbuf_addch(&actual, *argv++);
	}
	cl_assert_equal_s(actual.buf, expect);
	strbuf_release(&actual);
}

static void check_argv_kept(const char *argv)
{
	check_argv(argv, argv);
}

/* Made at run time, so that no scanner takes it for a real one. */
static char *fake_token(const char *prefix, size_t len)
{
	struct strbuf token = STRBUF_INIT;

	strbuf_addstr(&token, prefix);
	for (size_t i = 0; i < len; i++)
		strbuf_addch(&token, "FAKE7"[i % 5]);
	return strbuf_detach(&token, NULL);
}

static void check_between(const char *before, const char *token,
			  const char *after, const char *expect_after)
{
	char *text = xstrfmt("%s%s%s", before, token, after);
	char *expect = xstrfmt("%s*%s", before, expect_after);

	check(text, expect);
	free(text);
	free(expect);
}

static void check_token(const char *prefix, size_t len)
{
	char *token = fake_token(prefix, len);

	cl_assert(tr2_secret_in_word(token, strlen(token)));
	check(token, "*");
	check_between("user.name=", token, "", "");
	check_between("cannot find '", token, "'.", "'.");
	check_between("a%3D", token, "%26b", "%26b");
	check_between("https://host/", token, "?sig=x", "?*");
	check_between("curl -d ", token, " -u me:x", " -u *");
	free(token);
}

void test_trace2_secret__user_information(void)
{
	check("https://me:pw@host/r", "https://*@host/r");
	check("https://token@host/r", "https://*@host/r");
	check("HTTPS://me:pw@host", "HTTPS://*@host");
	check("ftp://me:p@w@host/@hashed", "ftp://*@host/@hashed");
	check("ssh://me:pw@host/r", "ssh://*@host/r");
	check("https://me:p/w x@host/r", "https://*@host/r");
	check("https://me@corp:p/w@host/r", "https://*@host/r");
	check("https://me:123/w@host/r", "https://*@host/r");
	check("https://to/k+en=@host/r", "https://*@host/r");
	check("https://host/r?to=a@b&sig=x next", "https://* next");
	check("http.proxy=me:p/w@w@host:80", "http.proxy=*@host:80");
	check("me:p@w@10.0.0.1:80", "me:*@10.0.0.1:80");
}

void test_trace2_secret__url_inside_other_text(void)
{
	check("--repo=https://a:b@c/d", "--repo=https://*@c/d");
	check("remote.x.url=https://a:b@c", "remote.x.url=https://*@c");
	check("url.https://a:b@c/.insteadOf=x", "url.https://*@c/.insteadOf=x");
	check("!git fetch http://a:b@c http://d:e@f x",
	      "!git fetch http://*@c http://*@f x");
}

void test_trace2_secret__query(void)
{
	check("https://host/r?token=x", "https://host/r?*");
	check("https://a:b@host/r?X-Sig=x&y=z", "https://*@host/r?*");
	check("cannot access 'http://host/r?sig=x': 403",
	      "cannot access 'http://host/r?*': 403");
	check("https://host/r#x", "https://host/r#*");
}

void test_trace2_secret__named_values(void)
{
	check("http.extraHeader=X-Key: x", "http.extraHeader=*");
	check("http.https://host/.extraheader=x", "http.https://host/.extraheader=*");
	check("'http.extraheader'='x y'", "'http.extraheader'=*");
	check("Authorization: Basic eA==", "Authorization: *");
	check("Private-Token: x\nnext", "Private-Token: *\nnext");
	check("sent Bearer x", "sent Bearer *");
	check("--smtp-pass=x", "--smtp-pass=*");
	check("git config http.extraHeader 'x'", "git config http.extraHeader *");
	check("credential.helper=!echo password=x", "credential.helper=!echo password=*");
	check("GIT_CONFIG_VALUE_0=x", "GIT_CONFIG_VALUE_0=*");
	check("aws.secretAccessKey=x\ny", "aws.secretAccessKey=*");
	check("github.pat=x", "github.pat=*");
	check("password = x", "password = *");
	check("{\"token\":\"x\"}", "{\"token\":*");
	check("core.sshCommand=sshpass -p x ssh",
	      "core.sshCommand=sshpass -p *");
	check("!curl -s -u me:x host", "!curl -s -u *");
	check("invalid credential line: x", "invalid credential line: *");
}

void test_trace2_secret__ordinary_text_is_kept(void)
{
	check_kept("");
	check_kept("https://host:8080/@hashed/r");
	check_kept("https://[::1]:80/r by a@b");
	check_kept("http.proxy=host:80");
	check_kept("cannot create config/secret: disk full");
	check_kept("cannot open 'secret': disk full");
	check_kept("unable to get credentials: timeout");
	check_kept("push -u origin fix_token:other");
	check_kept("HEAD:logo@2x.png");
	check_kept("ssh://git@host/r");
	check_kept("git@host:r.git");
	check_kept("file:///srv/a.git");
	check_kept("HEAD@{1}:file");
	check_kept("--author=A U Thor <a@example.com>");
	check_kept("what? a bad token in #1");
	check_kept("--filter=blob:none");
}

void test_trace2_secret__keys(void)
{
	cl_assert(is_key("http.extraHeader"));
	cl_assert(is_key("http.https://host/.extraheader"));
	cl_assert(is_key("sendemail.smtpPass"));
	cl_assert(is_key("CI_JOB_TOKEN"));
	cl_assert(is_key("PASSWORD"));
	cl_assert(!is_key(""));
	cl_assert(is_key("db_password"));
	cl_assert(is_key("deploy.apitokenprod"));
	cl_assert(!is_key("token"));
	cl_assert(!is_key("response/token"));
	cl_assert(!is_key("/first.last/secret"));
	cl_assert(!is_key("core.askPass"));
	cl_assert(!is_key("core.abbrev"));
}

void test_trace2_secret__password_ends_in_slash(void)
{
	check("https://me:a+b/@host/r", "https://*@host/r");
	check("https://me:123/@a.example/r", "https://*@a.example/r");
	check("https://me:/a/@a.example/r", "https://*@a.example/r");
	check("https://me:a@b/@a.example/r", "https://*@a.example/r");
	check("https://to+ken/@a.example/r", "https://*@a.example/r");
	check("https://me:a/@host/@hashed/r", "https://*@host/@hashed/r");
	check("http.proxy=me:a/@host:80", "http.proxy=*@host:80");
	check_kept("https://a.example/@first.last/r");
	check_kept("https://host:8080/@repo.git");
	check_kept("/srv/@hashed/ab/cd.git");
}

void test_trace2_secret__tokens(void)
{
	static const struct {
		const char *prefix;
		size_t len;
	} tokens[] = {
		{ "ghp_", 36 },
		{ "gho_", 36 },
		{ "ghu_", 36 },
		{ "ghs_", 36 },
		{ "ghr_", 36 },
		{ "github_pat_", 82 },
		{ "glpat-", 20 },
		{ "gloas-", 64 },
		{ "gldt-", 20 },
		{ "glrt-", 20 },
		{ "glrtr-", 20 },
		{ "glcbt-64_", 20 },
		{ "glptt-", 40 },
		{ "glft-", 20 },
		{ "glimt-", 25 },
		{ "glagent-", 50 },
		{ "glwt-", 20 },
		{ "glsoat-", 20 },
		{ "glffct-", 20 },
		{ "GR1348941", 20 },
		{ "ATATT3", 186 },
		{ "ATCTT3", 186 },
		{ "ATBB", 32 },
		{ "BBDC-", 44 },
		{ "gto_", 52 },
		{ "AKIA", 16 },
		{ "ASIA", 16 },
		{ "AIza", 35 },
		{ "GOCSPX-", 28 },
		{ "ya29.", 100 },
		{ "1//0", 100 },
		{ "abc8Q~", 34 },
		{ "dop_v1_", 64 },
		{ "hvs.", 90 },
		{ "xoxb-1-2-", 24 },
		{ "xoxp-1-2-3-", 32 },
		{ "xapp-1-", 80 },
		{ "npm_", 36 },
		{ "pypi-AgE", 150 },
		{ "rubygems_", 48 },
		{ "dckr_pat_", 27 },
		{ "hf_", 34 },
		{ "sk_live_", 24 },
		{ "eyJ", 17 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(tokens); i++)
		check_token(tokens[i].prefix, tokens[i].len);
}

void test_trace2_secret__token_is_taken_whole(void)
{
	char *head = fake_token("", 52), *tail = fake_token("", 26);
	char *azure = xstrfmt("%sJQQJ99%s", head, tail);
	char *jwt = xstrfmt("eyJ%s.eyJ%s.-_%s", tail, tail, tail);
	char *routable = xstrfmt("glpat-%s.01.%s", tail, tail);
	char *pem = xstrfmt("PRIVATE KEY-----\n%s\n%s", head, head);

	check_between("(", azure, ")", ")");
	check_between("(", jwt, ". Next", ". Next");
	check_between("glued", routable, "/r", "/r");
	check_between("-----BEGIN RSA ", pem, "", "");
	free(head);
	free(tail);
	free(azure);
	free(jwt);
	free(routable);
	free(pem);
}

void test_trace2_secret__words_like_tokens_are_kept(void)
{
	check_kept("refs/heads/glpat-expiry-mail-is-sent-twice");
	check_kept("npm_config_registry_for_the_whole_of_the_project");
	check_kept("src/SurveyJobSchedulerServiceImplementation.java");
	check_kept("ghp_short");
	check_kept("pypi-upload-from-the-release-job-and-not-by-hand-any-more");
	check_kept("0123456789abcdef0123456789abcdef01234567");
}

void test_trace2_secret__word_anywhere_in_name(void)
{
	static const char *const names[] = {
		"SECRET_KEY_BASE", "API_TOKEN_PROD", "GH_TOKEN2", "DEPLOY_KEY",
		"DB_PWD", "PGPASSWORD", "DB_PASS_OLD", "GPG_SIGNING_KEY",
		"NCAT_PROXY_AUTH", "ADO_PAT_2", "ci.deploykey", "ci.deployKeyB",
		"db.password.prod", "deploy.key", "remote.a.apitokenprod"
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		char *set = xstrfmt("ci.variable=%s=", names[i]);
		char *json = xstrfmt("{\"%s\":", names[i]);
		char *config = xstrfmt("git config %s ", names[i]);

		cl_assert(is_key(names[i]));
		check_between(set, "x", "", "");
		check_between(json, "1}", "", "");
		check_between(config, "x", "", "");
		free(set);
		free(json);
		free(config);
	}
	check("SECRET_KEY_BASE: x", "SECRET_KEY_BASE: *");
	check("x-token-prod:x", "x-token-prod:*");
	check("Server=a;Pwd=x", "Server=a;Pwd=*");
}

void test_trace2_secret__harmless_names_are_kept(void)
{
	static const char *const names[] = {
		"PWD", "OLDPWD", "PATH", "SSH_AUTH_SOCK", "GIT_ASKPASS",
		"GIT_AUTHOR_NAME", "GIT_CONFIG_KEY_0", "TOKEN_FILE",
		"user.signingKey", "user.signingkey", "http.sslKey",
		"http.cookieFile", "credential.helper", "credential.username",
		"trailer.sign.key", "branch.fix-token-refresh.remote",
		"branch.me/fix-token-refresh.remote", "StrictHostKeyChecking",
		"PasswordAuthentication", "core.compat", "ml.tokenizer",
		"interactive.singleKey", "fsck.extraHeaderEntry", "test.key"
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		char *set = xstrfmt("%s=x", names[i]);

		cl_assert(!is_key(names[i]));
		check_kept(set);
		free(set);
	}
	check_kept("log --sort=key src/password.c token.c AUTH-12 main");
	check_kept("refs/heads/fix-token-refresh:refs/heads/other");
	check_kept("cannot lock fix-token-refresh: it exists");
	check_kept("pathspec 'API_TOKEN' did not match");
	check_kept("--format=%(trailers:key=Fixes)");
}

void test_trace2_secret__options_of_programs(void)
{
	check("plink -batch -pw x", "plink -batch -pw *");
	check("\"C:\\a b\\TortoisePlink.exe\" \"-pw\" \"x\"",
	      "\"C:\\a b\\TortoisePlink.exe\" \"-pw\" *");
	check("/bin/sshpass -px ssh", "/bin/sshpass -p*");
	check("curl -sSu me:x", "curl -sSu *");
	check("curl\t-Ume:x", "curl\t-U*");
	check("curl '--proxy-user' 'me:x'", "curl '--proxy-user' *");
	check("curl https://a:b@c -E a.pem:x", "curl https://*@c -E *");
	check("curl --oauth2-bearer x", "curl --oauth2-bearer *");
	check("wget --http-password x", "wget --http-password *");
	check("ProxyCommand=ncat --proxy-auth me:x %h",
	      "ProxyCommand=ncat --proxy-auth *");
	check("socat - PROXY:a:%h:%p,proxyauth=me:x",
	      "socat - PROXY:a:%h:%p,proxyauth=*");
	check("a '--password' x", "a '--password' *");
	check("a \\\"--password\\\" x", "a \\\"--password\\\" *");
	check_kept("ssh -p 22 host");
	check_kept("plink -pwfile a -P 22");
	check_kept("curl --user-agent a -XPUT https://host");
	check_kept("git log -pw main");
}

void test_trace2_secret__arguments(void)
{
	check_argv("a|--password|x|y", "a|--password|*|y");
	check_argv("a|API_TOKEN_PROD|x|y", "a|API_TOKEN_PROD|*|y");
	check_argv("config|ci.tokenProd|x|y", "config|ci.tokenProd|*|y");
	check_argv("/bin/plink|-pw|x|y", "/bin/plink|-pw|*|y");
	check_argv("sshpass|-px|ssh", "sshpass|*|ssh");
	check_argv("curl|-s|-u|me:x|y", "curl|-s|-u|*|y");
	check_argv_kept("git|-C|curl|push|-u|origin|a:b");
	check_argv_kept("add|token.c|server.key|src/secret|README");
	check_argv_kept("push|fix_token|fix-token-refresh|TOKEN-1|main");
	check_argv_kept("config|user.signingKey|ABCD");
	check_argv_kept("a|--password-stdin|b|--no-auth|c");
}
