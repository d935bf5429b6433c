#include "unit-test.h"
#include "strbuf.h"
#include "trace2/tr2_secret.h"

static void check(const char *text, const char *expect)
{
	struct strbuf actual = STRBUF_INIT;
	const char *secret, *end;

	while ((secret = tr2_secret_find(text, strlen(text), &end))) {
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
	check("core.sshCommand=sshpass -p x ssh", "core.sshCommand=sshpass *");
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
	cl_assert(is_key("--password"));
	cl_assert(is_key("CI_JOB_TOKEN"));
	cl_assert(is_key("PASSWORD"));
	cl_assert(!is_key(""));
	cl_assert(!is_key("fix_token"));
	cl_assert(!is_key("/first.last/secret"));
	cl_assert(!is_key("core.askPass"));
	cl_assert(!is_key("core.abbrev"));
}
