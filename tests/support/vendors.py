"""Loopback stand-ins for the five services, written from their documentation."""

import base64
import json
import re
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

SECRET = "s3cret-that-must-not-leak"
PAGE = 2


def iso(moment):
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ")


class Vendor:
    """Holds complaints, each {number, text, created, updated}. `faults` are met by the next data requests."""

    type = ""
    token_path = None
    extra = ""

    def __init__(self, name):
        self.name = name
        self.items, self.faults, self.requests = [], [], []
        self.tokens, self.issued = set(), 0
        self.is_down = False
        vendor = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                vendor.handle(self)

            do_POST = do_GET

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.server.shutdown()
        self.server.server_close()

    def add(self, count, age):
        for step in range(count):
            moment = datetime.now(UTC).replace(microsecond=0) - age + timedelta(minutes=2 * step)
            number = len({item["number"] for item in self.items}) + 1
            self.items.append(
                {"number": number, "text": f"fault {number}", "created": moment, "updated": moment}
            )

    def edit(self, number, text):
        self.items[number - 1] |= {"text": text, "updated": datetime.now(UTC).replace(microsecond=0)}

    def settings(self, name=None):
        sign_in = 'user = "me"\npassword_env = "VENDOR_SECRET"'
        if self.token_path:
            sign_in = 'client_id = "app"\nclient_secret_env = "VENDOR_SECRET"'
        if self.type == "dataverse":
            sign_in += f'\ntoken_url = "{self.url}{self.token_path}"'
        return (
            f'[sources.{name or self.name}]\ntype = "{self.type}"\nurl = "{self.url}"\n{sign_in}\n'
            f"page_size = {PAGE}\nattempts = 4\nretry_seconds = 0\n{self.extra}\n"
            f'agent = "{self.name}"\n'
        )

    def handle(self, request):
        address = urlsplit(request.path)
        query = dict(parse_qsl(address.query))
        self.requests.append((address.path, query))
        if request.command == "POST":
            return self.grant(request, address.path)
        if not self.is_signed_in(request.headers.get("Authorization", "")):
            return send(request, 401, {"error": f"bad credentials {request.headers.get('Authorization')}"})
        if (aside := self.aside(address.path)) is not None:
            return send(request, *aside)
        fault = self.faults.pop(0) if self.faults else None
        self.is_down |= fault == "die"
        if callable(fault):
            fault = fault()
        if isinstance(fault, tuple):
            return send(request, fault[0], {"error": SECRET}, fault[1])
        if fault == "expire" and self.token_path:
            self.tokens.clear()
            return send(request, 401, {})
        body, headers = self.page(address.path, query, request.headers, is_empty=fault == "empty")
        send(request, 200, body, headers, cut=fault == "cut" or self.is_down)

    def grant(self, request, path):
        raw = request.rfile.read(int(request.headers["Content-Length"])).decode()
        form = json.loads(raw) if self.type == "zendesk" else dict(parse_qsl(raw))
        scope = {"zendesk": "read", "dataverse": f"{self.url}/.default"}.get(self.type)
        wanted = (self.token_path, "client_credentials", SECRET, scope)
        if (path, form["grant_type"], form["client_secret"], form.get("scope")) != wanted:
            return send(request, 401, {"error": "invalid_client", "error_description": raw})
        self.issued += 1
        self.tokens.add(token := f"token-that-must-not-leak-{self.issued}")
        send(request, 200, {"access_token": token, "expires_in": 1800})

    def is_signed_in(self, header):
        if self.token_path:
            return header.removeprefix("Bearer ") in self.tokens
        return header == "Basic " + base64.b64encode(f"me:{SECRET}".encode()).decode()

    def aside(self, path):
        return None


def send(request, status, body, headers=None, cut=False):
    content = json.dumps(body).encode()
    request.send_response(status)
    for name, value in {"Content-Length": len(content), **(headers or {})}.items():
        request.send_header(name, str(value))
    request.end_headers()
    request.wfile.write(content[: len(content) // 2] if cut else content)


def sliced(rows, offset, is_empty):
    """A page, and where the next begins if there is one."""
    end = offset if is_empty else offset + PAGE
    return rows[offset:end], end if end < len(rows) else None


class Dataverse(Vendor):
    type, token_path = "dataverse", "/tenant/oauth2/v2.0/token"
    link_base = None
    # How far its role reaches. With Basic it reads only the transcripts that were shared with it.
    depth = "Global"

    def aside(self, path):
        user = "5d1e0c7a-0000-4000-8000-000000000001"
        check = "RetrieveUserPrivilegeByPrivilegeName(PrivilegeName='prvReadconversationtranscript')"
        if path.endswith("/WhoAmI"):
            return 200, {"UserId": user}
        if path.endswith(f"/systemusers({user})/Microsoft.Dynamics.CRM.{check}"):
            return 200, {"RolePrivileges": [{"Depth": self.depth}]}

    def edit(self, number, text):
        """Rows are never edited: a changed vote is a new row."""
        now = datetime.now(UTC).replace(microsecond=0)
        self.items.append(self.items[number - 1] | {"text": text, "created": now, "updated": now})

    def page(self, path, query, headers, is_empty):
        assert path == "/api/data/v9.2/conversationtranscripts"
        assert headers["Prefer"] == f"odata.maxpagesize={PAGE}"
        start = datetime.fromisoformat(query["$filter"].removeprefix("createdon ge "))
        items = sorted((it for it in self.items if it["created"] >= start), key=lambda it: it["created"])
        items = [it for it in items if self.depth == "Global" or it.get("is_shared")]
        rows, after = sliced(items, int(query.get("$skiptoken", "0").split("-")[0]), is_empty)
        body = {"value": [self.row(item) for item in rows]}
        if after is not None:
            onward = urlencode(query | {"$skiptoken": f"{after}-{len(self.requests)}"})
            body["@odata.nextLink"] = f"{self.link_base or self.url}{path}?{onward}"
        return body, {}

    def row(self, item):
        number, at = item["number"], int(item["created"].timestamp())
        vote = {"reaction": "dislike", "feedback": {"feedbackText": item["text"]}}
        activities = item.get("activities") or [
            {"type": "message", "id": f"q{number}", "from": {"role": 1}, "text": "Where is it?"},
            {"type": "message", "id": f"a{number}", "from": {"role": 0}, "text": "No idea."},
            {
                "type": "invoke",
                "name": "message/submitAction",
                "from": {"role": 1},
                "replyToId": f"a{number}",
                "value": {"actionName": "feedback", "actionValue": vote},
            },
        ]
        return {
            "conversationtranscriptid": f"row-{number}-{at}",
            "name": f"talk{number}_bot",
            "conversationstarttime": iso(item.get("began", item["created"])),
            "createdon": iso(item["created"]),
            "content": json.dumps({"activities": [it | {"timestamp": at} for it in activities]}),
            "metadata": json.dumps({"BotId": "bot", "BotName": "helper", "BatchId": item.get("part", 0)}),
        }


class Zendesk(Vendor):
    type, token_path = "zendesk", "/oauth/tokens"
    has_export = True

    def aside(self, path):
        if "incremental" in path and not self.has_export:
            return 403, {}
        if path.endswith("/conversation_log"):
            said = [("user", "My boots leak."), ("bot", "Sorry?"), ("agent", "I will send a new pair.")]
            return 200, {"events": [{"author": {"type": who}, "content": {"text": it}} for who, it in said]}
        if path.endswith("/comments.json"):
            return 200, {"comments": [{"author_id": 2, "public": True, "body": "Use the new form."}]}

    def page(self, path, query, _, is_empty):
        users = [{"id": 1, "name": "Odile Marchetti"}] if query["include"] == "users" else []
        items = sorted(self.items, key=self.place)
        if path == "/api/v2/tickets.json":
            assert query["sort"] == "-updated_at"
            items = [it for it in items if not it.get("is_hidden")]
            rows, after = sliced(items[::-1], int(query.get("page[after]", "0").split("-")[0]), is_empty)
            meta = {"has_more": after is not None, "after_cursor": f"{after}-{len(self.requests)}"}
            return {"tickets": [self.row(it) for it in rows], "users": users, "meta": meta}, {}
        reached = json.loads(query["cursor"])[:2] if "cursor" in query else [int(query["start_time"]), 0]
        rows, after = sliced([it for it in items if self.place(it) > reached], 0, is_empty)
        cursor = json.dumps([*(self.place(rows[-1]) if rows else reached), len(self.requests)])
        return {
            "tickets": [self.row(it) for it in rows],
            "users": users,
            "after_cursor": cursor if rows or after is not None else None,
            "end_of_stream": after is None,
        }, {}

    def place(self, item):
        return [int(item["updated"].timestamp()), item["number"]]

    def row(self, item):
        return {
            "id": item["number"],
            "subject": item["text"],
            "description": item.get("description"),
            "status": item.get("status", "open"),
            "tags": item.get("tags", []),
            "requester_id": 1,
            "via": {"channel": item.get("channel", "email")},
            "created_at": iso(item["created"]),
            "updated_at": iso(item["updated"]),
            "generated_timestamp": self.place(item)[0],
        }


class ServiceNow(Vendor):
    """Reads a query's dates in the account's zone, eleven hours behind UTC."""

    type, token_path = "servicenow", "/oauth_token.do"
    zone = timedelta(hours=-11)
    hidden_rows = 2 * PAGE

    def page(self, path, query, _, is_empty):
        assert (path, query["sysparm_display_value"]) == ("/api/now/table/incident", "all")
        terms = re.fullmatch(
            r"sys_updated_on>=([^^]+)(?:\^sys_id>(\w+))?(?:\^active=true)?\^ORDERBYsys_id",
            query["sysparm_query"],
        )
        start = datetime.fromisoformat(terms[1] + "Z") - self.zone
        rows = [self.row(it) for it in self.items if it["updated"] >= start]
        # Access rules hide these after the limit has been applied, which leaves whole pages empty.
        hidden = [{"sys_id": {"value": f"0003x{n}"}} for n in range(self.hidden_rows)]
        rows = sorted(rows + hidden, key=lambda row: row["sys_id"]["value"])
        rows = [row for row in rows if row["sys_id"]["value"] > (terms[2] or "")]
        shown, _ = sliced(rows, int(query["sysparm_offset"]), False)
        return {"result": [row for row in shown if "number" in row]}, {"X-Total-Count": len(rows)}

    def row(self, item):
        def time(moment):
            local = moment + self.zone
            return {"value": f"{moment:%Y-%m-%d %H:%M:%S}", "display_value": f"{local:%Y-%m-%d %H:%M:%S}"}

        plain = {
            "sys_id": f"{item['number']:04}",
            "number": f"INC{item['number']}",
            "short_description": item["text"],
        }
        both = {name: {"value": value, "display_value": value} for name, value in plain.items()}
        if item.get("is_hidden"):
            return {"sys_id": both["sys_id"]}
        return both | {"opened_at": time(item["created"]), "sys_updated_on": time(item["updated"])}


class Jira(Vendor):
    type = "jira"

    def aside(self, path):
        visible = {it.get("project", 1) for it in self.items if not it.get("is_hidden")}
        projects = [{"id": str(number)} for number in sorted(visible)]
        if path == "/rest/api/3/project/search":
            start = int(self.requests[-1][1]["startAt"])
            return 200, {"values": projects[start : start + 1], "isLast": start + 1 >= len(projects)}
        if path == "/rest/api/2/project":
            return 200, projects
        return (200, {"displayName": "Me"}) if path.endswith("/myself") else None

    def found(self, query):
        terms = re.fullmatch(
            r"\(?updated >= (\d+)(?: OR \(project in \(([\d, ]+)\) AND updated >= (\d+)\)\))?"
            r"(?: AND created >= (\d+))? ORDER BY created ASC, key ASC",
            query["jql"],
        )
        updated, first, created = (int(term or 0) / 1000 for term in terms.group(1, 3, 4))
        since = {int(project): first for project in re.findall(r"\d+", terms[2] or "")}
        return [
            {
                "id": str(it["number"]),
                "key": f"HELP-{it['number']}",
                "fields": {"summary": it["text"], **it.get("fields", {})}
                | {name: f"{it[name]:%Y-%m-%dT%H:%M:%S}.000+0000" for name in ("created", "updated")},
            }
            for it in sorted(self.items, key=lambda it: it["created"])
            if it["updated"].timestamp() >= since.get(it.get("project", 1), updated)
            if it["created"].timestamp() >= created and not it.get("is_hidden")
        ]

    def page(self, path, query, _, is_empty):
        assert path == "/rest/api/3/search/jql" and query["fields"]
        rows, after = sliced(self.found(query), int(query.get("nextPageToken", "0").split("-")[0]), is_empty)
        onward = {} if after is None else {"nextPageToken": f"{after}-{len(self.requests)}"}
        return {"issues": rows, "isLast": after is None, **onward}, {}


class JiraDataCenter(Jira):
    extra = "data_center = true"

    def aside(self, path):
        if not path.endswith("/comment"):
            return super().aside(path)
        assert self.requests[-1][1] == {"expand": "properties"}
        marked = (
            {"body": body, "properties": [{"key": "sd.public.comment", "value": {"internal": is_internal}}]}
            for body, is_internal in (("Use the new form.", False), ("A serial complainer.", True))
        )
        return 200, {"comments": [comment | {"author": {"name": "bo"}} for comment in marked]}

    def page(self, path, query, _, is_empty):
        assert path == "/rest/api/2/search"
        found = self.found(query)
        rows, _ = sliced(found, int(query.get("startAt", 0)), False)
        return {"issues": rows, "total": len(found), "maxResults": PAGE}, {}


class Langfuse(Vendor):
    type = "langfuse"

    def aside(self, path):
        return None if path.endswith(("/v3/scores", "/v2/observations")) else (404, {})

    def within(self, query):
        start, end = (
            datetime.fromisoformat(query.get(f"{edge}Timestamp") or query[f"{edge}StartTime"])
            for edge in ("from", "to")
        )
        return [it for it in reversed(self.items) if start <= it["created"] < end]

    def page(self, path, query, _, is_empty):
        items, after = sliced(self.within(query), int(query.get("cursor", "0").split("-")[0]), is_empty)
        if path.endswith("scores"):
            assert query["fields"] == "details,subject"
            subjects = ({"kind": "trace", "id": f"t{it['number']}"} for it in items)
            rows = [
                self.score(it) | {"subject": subject} for it, subject in zip(items, subjects, strict=True)
            ]
        else:
            assert query["isRootObservation"] == "true" and "io" in query["fields"].split(",")
            rows = [
                self.exchange(it)
                | {"id": "o", "traceId": f"t{it['number']}", "startTime": iso(it["created"])}
                for it in items
            ]
        return {
            "data": rows,
            "meta": {} if after is None else {"cursor": f"{after}-{len(self.requests)}"},
        }, {}

    def exchange(self, item):
        return {"input": json.dumps({"question": f"Question {item['number']}?"}), "output": '"No idea."'}

    def score(self, item):
        return {
            "id": f"s{item['number']}",
            "name": "user-feedback",
            "dataType": "BOOLEAN",
            "value": False,
            "source": "API",
            "comment": item["text"],
            "timestamp": iso(item["created"]),
            "updatedAt": iso(item["updated"]),
        }


class OlderLangfuse(Langfuse):
    def aside(self, path):
        return None if path.endswith(("/v2/scores", "/traces")) else (404, {})

    def page(self, path, query, _, is_empty):
        found = self.within(query)
        items, _ = sliced(found, (int(query["page"]) - 1) * PAGE, False)
        if path.endswith("scores"):
            rows = [self.score(it) | {"value": 0, "traceId": f"t{it['number']}"} for it in items]
        else:
            rows = [
                self.exchange(it) | {"id": f"t{it['number']}", "timestamp": iso(it["created"])}
                for it in items
            ]
        return {"data": rows, "meta": {"totalPages": -(-len(found) // PAGE)}}, {}
