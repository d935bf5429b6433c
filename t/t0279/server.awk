# Prints the records of a made-up server, with random arrivals and run times.
#
#	awk -v seed=1 -v minutes=1440 [-v start=0] [-v sample=1] [-v rush=0] -f server.awk
#
# Each line of the input is a stream of requests, as words like "rate=10":
#
#	cmd, request, rpc, agent	what is asked for, and by which client
#	repo, repos			a name; or so many, the first the busiest
#	user, users			the same
#	rate, burst			requests in an hour, and how many come at once
#	from, to			the minutes of the day in which they come
#	cpu, spread			the median in ms, and the scatter of its logarithm
#	rare				the share of requests that take 100 times as long
#	region				where that time goes, like "rev-list/traverse"
#	hook, core			ms of waiting for pre-receive, and for a core
#	fail, signal			the share that dies, and of which signal
#	graph, refs, packs, version	the state of the repository, and of Git
#
# With "rush", noon is that much busier than the mean, and midnight that much calmer.

# Not all awks have the same rand(). These products are exact in a double.
function uniform() {
	state = state * 48271 % 2147483647
	return state / 2147483647
}

function normal() {
	return sqrt(-2 * log(uniform())) * cos(6.2831853 * uniform())
}

function arrivals(mean,    count, sum) {
	for (sum = -log(uniform()); sum < mean; sum -= log(uniform()))
		count++
	return count + 0
}

function get(key, fallback) {
	return (stream, key) in value ? value[stream, key] : fallback
}

# The number among "count" is 1 most often, and each tenfold range is equally likely.
function pick(count) {
	return count ? int(exp(uniform() * log(count + 1))) : ""
}

function member(key, name) {
	return get(name, "") == "" ? "" : ",\"" key "\":\"" get(name, "") "\""
}

function facts(    text) {
	text = "\"owner\":0" member("request", "request") member("agent", "agent") \
		member("commit_graph", "graph")
	if (get("refs", 0))
		text = text sprintf(",\"refs_packed\":%d,\"packed_refs_bytes\":%d",
			get("refs"), 64 * get("refs"))
	if (get("packs", 0))
		text = text ",\"packs\":" get("packs")
	return text
}

function ending() {
	if (uniform() >= get("fail", 0))
		return "\"exit\":0"
	if (get("signal", 0))
		return "\"signal\":" get("signal")
	return "\"exit\":128,\"errors\":[[0,1,\"bad object 1234\"]]"
}

function record(second, number, user,    cpu, core, hook, region, nodes) {
	# A repository has a size of its own, which is the same on every day.
	cpu = 1000 * get("cpu", 5) * exp(get("spread", 0.4) * normal())
	cpu *= number ? 0.3 + number * 7 % 11 / 5 : 1
	cpu = int(cpu * (uniform() < get("rare", 0) ? 100 : 1)) + 1
	core = int(1000 * get("core", 0) * -log(uniform()))
	hook = int(1000 * get("hook", 0) * exp(0.3 * normal()))

	split(get("region", "a/work"), region, "/")
	nodes = sprintf("[\"r\",0,500,%d,%d,0,\"%s\"]", cpu + core, cpu, region[2])
	if (hook)
		nodes = nodes sprintf(",[\"c\",0,%d,%d,0,\"hook:pre-receive\"," \
			"[\"hooks/pre-receive\"],0,1,0]", 500 + cpu + core, hook)

	printf "{\"tree\":1,\"sid\":\"20261225T000000.000000Z-H00000000-P%08x\"", ++pid
	printf ",\"ver\":\"%s\",\"cmd\":\"%s\"", get("version", "2.55.0"), get("cmd", "upload-pack")
	printf ",\"repo\":\"/srv/%s%s.git\"", get("repo", "r"), number
	printf ",\"t\":[%.0f000000,0,%d],%s", 1798156800 + second, 1000 + cpu + core + hook, ending()
	printf ",\"ru\":[%d,0,0,0,0,0,0,0,0],\"cats\":[\"%s\"],\"nodes\":[%s]", 1000 + cpu, region[1], nodes
	printf ",\"waits\":[[1,%d]%s]", core, hook ? ",[0,0,0,0,0,0,0,0," hook "]" : ""
	if (user != "")
		printf ",\"kept\":{\"request\":{\"user\":\"%s\"%s}}", user, member("rpc", "rpc")
	printf ",\"facts\":{%s}%s}\n", facts(), more
}

function run_minute(minute,    mean, jobs, second, number, user, i) {
	if (minute % 1440 < get("from", 0) + 0 || minute % 1440 >= get("to", 1440) + 0)
		return
	mean = get("rate", 1) / 60 / get("burst", 1) * sample
	mean *= 1 - rush * cos(6.2831853 * minute / 1440)
	for (jobs = arrivals(mean); jobs; jobs--) {
		second = 60 * minute + int(60 * uniform())
		number = pick(get("repos", 0) + 0)
		user = get("user", "") pick(get("users", 0) + 0)
		for (i = 0; i < get("burst", 1) + 0; i++)
			record(second, number, user)
	}
}

NF {
	streams++
	for (i = 1; i <= NF; i++) {
		at = index($i, "=")
		word = substr($i, at + 1)
		value[streams, substr($i, 1, at - 1)] = word ~ /^[0-9]+(\.[0-9]+)?$/ ? word + 0 : word
	}
}

END {
	if (sample == "")
		sample = 1
	state = 1 + seed * 7919
	for (i = 0; i < 10; i++)
		uniform()
	for (minute = start; minute < start + minutes; minute++)
		for (stream = 1; stream <= streams; stream++)
			run_minute(minute)
}
