# Every route under /api/v1. `description.py` adds the version, the server, the errors, and the tools' parameters.
openapi: 3.1.0
info:
  title: Pocketleaf
  description: A person's files and their agents' memory.
security:
  - token: []

paths:
  /api/v1/openapi.json:
    get:
      operationId: describe
      summary: This description.
      security: []
      responses:
        "200": {description: OpenAPI 3.1., content: {application/json: {schema: {type: object}}}}

  /api/v1/status:
    get:
      operationId: status
      summary: How the sources stand, and whether all is searchable.
      responses: {"200": {$ref: "#/components/responses/Status"}}
  /api/v1/sync:
    post:
      operationId: sync
      summary: Scan now.
      parameters: [$ref: "#/components/parameters/source"]
      responses: {"200": {$ref: "#/components/responses/Status"}}

  /api/v1/search:
    get:
      operationId: search
      summary: Search inside everything.
      parameters:
        - {name: q, in: query, required: true, schema: {type: string}}
        - {name: sort, in: query, schema: {enum: [newest]}, description: By time instead of relevance.}
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/kind"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: The best first.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                required: [total, searched, complete, partly_searched]
                properties:
                  total: {type: integer}
                  searched: {type: string, description: "The query, after a typo was corrected."}
                  complete: {type: boolean, description: False while files wait to be indexed.}
                  partly_searched: {type: array, items: {type: string}, description: Up to 20 files that are too long to be searched whole.}
  /api/v1/recent:
    get:
      operationId: recent
      summary: What changed last.
      parameters: &listing
        - $ref: "#/components/parameters/project"
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/kind"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses: {"200": {$ref: "#/components/responses/Page"}}
  /api/v1/projects:
    get:
      operationId: projects
      summary: The projects, last changed first.
      parameters:
        - {name: hidden, in: query, schema: {type: boolean}, description: List the hidden ones instead.}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page of projects.
          content:
            application/json:
              schema:
                type: object
                required: [items, next]
                properties:
                  next: {type: [string, "null"]}
                  items:
                    type: array
                    items:
                      type: object
                      required: [id, name, paths, remotes, memories, waiting, changed, url]
                      properties:
                        id: {type: string}
                        name: {type: string}
                        paths: {type: array, items: {type: string}}
                        remotes: {type: array, items: {type: string}}
                        memories: {type: integer}
                        waiting: {type: integer, description: Files that wait for review.}
                        changed: {type: string, format: date-time}
                        url: {type: string}
  /api/v1/conversations:
    get:
      operationId: conversations
      summary: Conversations with their digests, by their last message. Subagents are folded into their parents.
      parameters:
        - $ref: "#/components/parameters/project"
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: The latest first.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Conversation"}}
  /api/v1/entries/{id}:
    parameters: [$ref: "#/components/parameters/id"]
    get:
      operationId: read
      summary: One entry, with its text.
      responses:
        "200":
          description: The entry.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Item"
                required: [text, facts]
                properties:
                  text: {type: string}
                  facts: {type: object}
                  trust: {$ref: "#/components/schemas/Trust"}
  /api/v1/entries/{id}/around:
    parameters: [$ref: "#/components/parameters/id"]
    get:
      operationId: around
      summary: The entry and those nearest to it in time, oldest first.
      responses: {"200": {$ref: "#/components/responses/Page"}}

  /api/v1/recall:
    get:
      operationId: recall_by_address
      x-tool: recall
      responses: {"200": {$ref: "#/components/responses/Recalled"}}
    post:
      operationId: recall
      x-tool: recall
      responses: {"200": {$ref: "#/components/responses/Recalled"}}
  /api/v1/remember:
    post:
      operationId: remember
      x-tool: remember
      responses:
        "200": {$ref: "#/components/responses/Remembered"}
        "201": {$ref: "#/components/responses/Remembered"}
  /api/v1/entries/{id}/outcome:
    parameters: [$ref: "#/components/parameters/id"]
    post:
      operationId: report_outcome
      x-tool: report_outcome
      responses:
        "200":
          description: The entry, with its new record.
          content: {application/json: {schema: {$ref: "#/components/schemas/Memory"}}}
  /api/v1/entries/{id}/cues:
    parameters: [$ref: "#/components/parameters/id"]
    post:
      operationId: add_cues
      x-tool: add_cues
      responses:
        "200":
          description: The entry, with its cues. The status is 409 if it had some already.
          content: {application/json: {schema: {$ref: "#/components/schemas/Memory"}}}
  /api/v1/review:
    get:
      operationId: review
      summary: The proposals, and then the changes that wait, newest first, or their files, with new rules first.
      parameters:
        - {name: by, in: query, schema: {enum: [file]}, description: Gives one item for each file.}
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/kind"
        - $ref: "#/components/parameters/project"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page of changes.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                required: [total]
                properties:
                  total: {type: integer}
                  items: {type: array, items: {$ref: "#/components/schemas/Change"}}
  /api/v1/proposals:
    post:
      operationId: propose
      x-tool: propose
      responses:
        "201":
          description: The proposal. Its id takes keep, correct and forget.
          content: {application/json: {schema: {$ref: "#/components/schemas/Change"}}}
        "200":
          description: "`effect` is strengthened if one like it waits, and overruled if the person has decided on it."
          content: {application/json: {schema: {$ref: "#/components/schemas/Change"}}}
  /api/v1/review/write:
    post:
      operationId: write_decisions
      summary: Write to their files the decisions that were made while those could not be changed.
      responses: {"200": {$ref: "#/components/responses/Decided"}}
  /api/v1/review/keep:
    post:
      operationId: keep_all
      summary: Keep every change that waits. Proposals go on waiting.
      parameters: [$ref: "#/components/parameters/source", $ref: "#/components/parameters/kind"]
      responses: {"200": {$ref: "#/components/responses/Decided"}}
  /api/v1/entries/{id}/keep:
    parameters: &deciding [$ref: "#/components/parameters/id", $ref: "#/components/parameters/version"]
    post:
      operationId: keep
      summary: Accept one change, a file's changes, or an entry as it reads.
      responses: {"200": {$ref: "#/components/responses/Decided"}}
  /api/v1/entries/{id}/correct:
    parameters: *deciding
    post:
      operationId: correct
      summary: Put other words in place of a change's statement, or of an entry's text.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [text]
              properties:
                text: {type: string, description: Without its bullet or its header.}
                summary: {type: string, description: The description in an entry's header.}
      responses: {"200": {$ref: "#/components/responses/Decided"}}
  /api/v1/entries/{id}/forget:
    parameters: *deciding
    post:
      operationId: forget
      summary: Take one change back, or drop an entry.
      responses: {"200": {$ref: "#/components/responses/Decided"}}
  /api/v1/decisions/{number}/undo:
    parameters: [{name: number, in: path, required: true, schema: {type: integer}}]
    post:
      operationId: undo
      summary: Take a decision back.
      responses:
        "200":
          description: The ids of the entries that it was about.
          content:
            application/json:
              schema: {type: object, required: [entries], properties: {entries: {type: array, items: {type: string}}}}
  /api/v1/hook:
    post:
      operationId: hook
      summary: What `pocketleaf hook` prints for an event of Claude Code, Codex, Gemini CLI or Cursor.
      parameters:
        - {name: agent, in: query, schema: {enum: [claude-code, codex, gemini, cursor]}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                hook_event_name:
                  enum: [SessionStart, SubagentStart, UserPromptSubmit, PreToolUse, PostToolUse, PostCompact,
                         BeforeAgent, BeforeTool, AfterTool, PreCompress,
                         sessionStart, beforeSubmitPrompt, preToolUse, postToolUse, preCompact]
                tool_name: {type: string}
                tool_input: {type: object}
                agent_id: {type: string}
                session_id: {type: string}
                cwd: {type: string}
                prompt: {type: string}
                source: {type: string}
      responses:
        "200":
          description: Empty if there is nothing to add. Gemini CLI's refusals and Cursor's answers have those agents' own fields.
          content:
            application/json:
              schema:
                type: object
                properties:
                  hookSpecificOutput:
                    type: object
                    properties:
                      hookEventName: {type: string}
                      additionalContext: {type: string}
                      permissionDecision: {const: deny}
                      permissionDecisionReason: {type: string}

  /api/v1/files:
    get:
      operationId: list_sources
      summary: The sources, as folders.
      responses: {"200": {$ref: "#/components/responses/Page"}}
  /api/v1/files/{location}:
    parameters:
      - name: location
        in: path
        required: true
        schema: {type: string}
        description: The source's name, a slash and the path. Its slashes may stand as they are.
    get:
      operationId: list_folder
      summary: What a folder holds. A file's bytes are at /raw/{location}.
      parameters:
        - {name: sort, in: query, schema: {enum: [name, time, size, taken, name-backwards, oldest, smallest, first-taken]}}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses: {"200": {$ref: "#/components/responses/Page"}}
    put:
      operationId: write_file
      summary: Write a file; a path that ends in a slash makes a folder. One of the two conditions is needed.
      parameters:
        - $ref: "#/components/parameters/if_match"
        - {name: If-None-Match, in: header, schema: {const: "*"}, description: Only create.}
      requestBody: {content: {application/octet-stream: {}}}
      responses:
        "200": {$ref: "#/components/responses/Item"}
        "201": {$ref: "#/components/responses/Item"}
    delete:
      operationId: trash_file
      summary: Move a file or folder to the trash.
      parameters: [$ref: "#/components/parameters/if_match"]
      responses: {"200": {$ref: "#/components/responses/Place"}}
  /api/v1/archive:
    get:
      operationId: archive
      summary: The conversations that their agent has deleted and the archive keeps, last changed first.
      parameters:
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page of items.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                required: [total]
                properties:
                  total: {type: integer}
                  space:
                    type: object
                    description: For the owner alone. The sizes are in bytes.
                    properties: {"on": {type: boolean}, full: {type: boolean}, used: {type: integer}, budget: {type: integer}}
  /api/v1/archive/{location}:
    parameters: [{name: location, in: path, required: true, schema: {type: string}}]
    delete:
      operationId: delete_archived
      summary: Delete an archived conversation and its subagents for good.
      responses:
        "200":
          description: How many files went.
          content: {application/json: {schema: {type: object, required: [deleted], properties: {deleted: {type: integer}}}}}
  /api/v1/erase:
    post:
      operationId: erase
      summary: Say what erasing some words would touch or, with `confirm`, erase them. For the owner alone.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [text]
              properties: {text: {type: string, maxLength: 10000}, confirm: {type: boolean, default: false}}
      responses:
        "200":
          description: Where the words stood, and where they stay.
          content:
            application/json:
              schema:
                type: object
                required: [erased, touches, originals]
                properties:
                  erased: {type: boolean}
                  touches:
                    type: [object, "null"]
                    description: Counts of versions, records, indexed, archived and linked. Null if a source is hidden from the caller.
                    additionalProperties: {type: integer}
                  former_states: {type: array, items: {type: string}, description: States from before a restore. They are deleted.}
                  originals: {type: array, items: {type: object}, description: The source and path of each file that still holds the words.}
                  trashed: {type: array, items: {type: object}, description: The same for the trash.}
                  names: {type: array, items: {type: object}, description: The same for files whose name holds them.}
                  clones: {type: array, items: {type: string}, description: Git sources whose clone holds them.}
                  settings: {type: array, items: {type: string}, description: Names and logins that hold them.}
                  other_files: {type: array, items: {type: string}, description: Foreign files in the data directory that hold them.}
                  unchecked: {type: array, items: {type: string}, description: Sources of which some files could not be read.}
  /api/v1/move:
    post:
      operationId: move_file
      summary: Move or rename a file or folder, and rewrite the links to it. Nothing is replaced.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [from, to]
              properties:
                from: {type: string, description: "`source/path`."}
                to: {type: string, description: "The whole new `source/path`. Missing folders are made."}
      responses:
        "200":
          description: Where it is now, and what became of the links.
          content:
            application/json:
              schema:
                type: object
                properties:
                  source: {type: string}
                  path: {type: string}
                  links:
                    type: object
                    properties:
                      updated: {type: integer}
                      notes: {type: integer, description: How many notes the updated links stand in.}
                      broken: {type: integer, description: Links that could not follow.}
  /api/v1/trash/{id}/restore:
    parameters: [$ref: "#/components/parameters/id"]
    post:
      operationId: restore_file
      summary: Take something out of the trash.
      responses: {"200": {$ref: "#/components/responses/Place"}}

  /api/v1/link:
    post:
      operationId: linkComputer
      summary: For /link.py alone. It describes its computer, and learns which files are here.
      responses: &link {"200": {description: What only /link.py reads., content: {application/json: {schema: {type: object}}}}}
  /api/v1/link/files/{path}:
    parameters: [{name: path, in: path, required: true, schema: {type: string}}]
    put: {operationId: linkPiece, summary: For /link.py alone. It sends a piece of a file., responses: *link}
    delete: {operationId: linkDeletion, summary: For /link.py alone. It reports a file as gone., responses: *link}
  /api/v1/link/writes:
    post: {operationId: linkWrites, summary: For /link.py alone. It fetches the decisions that wait., responses: *link}
  /api/v1/link/refusals:
    post: {operationId: linkRefusals, summary: For /link.py alone. It says why it did not write some., responses: *link}

  /api/v1/uploads:
    options:
      operationId: describe_uploads
      summary: Name the version and the extensions of the tus protocol that uploads follow.
      responses: {"204": {description: They are in Tus-Version and Tus-Extension.}}
    post:
      operationId: create_upload
      summary: Start an upload that can be resumed.
      parameters:
        - $ref: "#/components/parameters/tus"
        - {name: Upload-Length, in: header, required: true, schema: {type: integer, minimum: 0}}
        - name: Upload-Metadata
          in: header
          required: true
          schema: {type: string}
          description: "`folder` (SOURCE/PATH) and `filename`; optionally `mtime`, and `if_taken` (refuse, keep-both or replace)."
      responses: {"201": {description: The upload's address is in Location.}}
  /api/v1/uploads/{id}:
    parameters: [$ref: "#/components/parameters/id", $ref: "#/components/parameters/tus"]
    head:
      operationId: get_upload
      summary: Ask how far an upload is.
      responses: {"200": {description: Upload-Offset is the byte at which to go on.}}
    patch:
      operationId: append_to_upload
      summary: Add a piece. With the last one, the file is put in place.
      parameters: [{name: Upload-Offset, in: header, required: true, schema: {type: integer, minimum: 0}}]
      requestBody: {content: {application/offset+octet-stream: {}}}
      responses: {"204": {description: "Upload-Offset is the new offset. At the end, Pocketleaf-Location is where the file went."}}
    delete:
      operationId: cancel_upload
      summary: Drop an upload's pieces.
      responses: {"204": {description: They are gone.}}
    post:
      operationId: override_upload_method
      summary: Do one of the above, for a client that lacks its method.
      parameters: [{name: X-HTTP-Method-Override, in: header, required: true, schema: {enum: [HEAD, PATCH, DELETE]}}]
      responses: {"2XX": {description: As for that method.}}

components:
  securitySchemes:
    token: {type: http, scheme: bearer}

  parameters:
    id: {name: id, in: path, required: true, schema: {type: string}}
    source: {name: source, in: query, schema: {type: array, items: {type: string}}}
    project: {name: project, in: query, schema: {type: string}, description: A project's name or id.}
    kind: {name: kind, in: query, schema: {type: array, items: {$ref: "#/components/schemas/Kind"}}}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 200, default: 50}}
    cursor: {name: cursor, in: query, schema: {type: string}, description: The `next` of the page before.}
    version:
      {name: version, in: query, schema: {type: string}, description: As the entry or change gave it. Any other text is a 409.}
    tus: {name: Tus-Resumable, in: header, required: true, schema: {const: 1.0.0}}
    if_match: {name: If-Match, in: header, schema: {type: string}, description: The ETag that /raw/ gave.}

  responses:
    Error:
      description: What is wrong, and what to do.
      content:
        application/json:
          schema: {type: object, required: [error], properties: {error: {type: string}}}
    Item:
      description: The item.
      content: {application/json: {schema: {$ref: "#/components/schemas/Item"}}}
    Page:
      description: A page of items.
      content: {application/json: {schema: {$ref: "#/components/schemas/Page"}}}
    Decided:
      description: What was done.
      content:
        application/json:
          schema:
            type: object
            required: [decision, message, original_unchanged]
            properties:
              decision: {type: integer, description: The number to undo it with.}
              message: {type: string}
              original_unchanged: {type: boolean, description: "The source could not be changed, so it holds only here."}
              waiting_for: {type: array, items: {type: string}, description: The linked computers that have yet to write it.}
    Place:
      description: Where it was, or is again.
      content:
        application/json:
          schema:
            type: object
            required: [source, path]
            properties:
              source: {type: string}
              path: {type: string}
              trash: {description: The id to restore it with.}
              hidden: {type: integer, description: How many hidden things went to the trash in a folder.}
    Status:
      description: The sources that the token may see.
      content:
        application/json:
          schema:
            type: object
            required: [idle, sources]
            properties:
              idle: {type: boolean, description: "Every source was tried, and all that was found is searchable."}
              waiting: {type: integer}
              error: {type: [string, "null"], description: "Set while the data directory's disk is full."}
              sources:
                type: array
                items:
                  type: object
                  required: [name, state, files, error]
                  properties:
                    name: {type: string}
                    state: {enum: [online, offline]}
                    files: {type: integer}
                    error: {type: [string, "null"]}
                    computer:
                      type: object
                      description: Only of a linked computer.
                      properties:
                        linked: {type: boolean, description: False once its token is revoked.}
                        heard: {type: [string, "null"], format: date-time}
                        waiting: {type: integer, description: How many files it has yet to write.}
    Recalled:
      description: The best first; none if nothing fits.
      content:
        application/json:
          schema:
            type: object
            required: [items, left_out, complete, context]
            properties:
              context: {type: string, description: "All of them, marked as data, to put into a prompt."}
              complete: {type: boolean, description: False if nothing was found while the index is being built.}
              left_out: {type: integer, description: How many more fit than the budget or the limit allows.}
              items:
                type: array
                items:
                  $ref: "#/components/schemas/Memory"
                  required: [text, score, conflicts]
                  properties:
                    text: {type: string}
                    score: {type: number}
                    conflicts: {$ref: "#/components/schemas/Conflicts"}
    Remembered:
      description: The entry that holds it.
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Memory"
            required: [effect, message, conflicts]
            properties:
              effect: {enum: [saved, confirmed, overruled]}
              message: {type: string, description: What to tell the model.}
              conflicts: {$ref: "#/components/schemas/Conflicts"}

  schemas:
    Kind:
      enum: [file, note, memory, instructions, diary, reflection, decision, skill, transcript]
    Trust:
      enum: [authoritative, trusted, unconfirmed]
    Item:
      type: object
      required: [id, source, path, title, kind, time, changed, snippet, url]
      properties:
        id: {type: string}
        source: {type: string}
        path: {type: string}
        title: {type: string}
        kind: {anyOf: [$ref: "#/components/schemas/Kind", const: folder]}
        time: {type: string, format: date-time}
        changed: {type: string, format: date-time}
        snippet: {type: string}
        tags: {type: array, items: {type: string}}
        url: {type: string, description: The path of the page that shows it.}
        name: {type: string, description: In a folder's listing.}
        size: {type: integer, description: In a folder's listing.}
    Page:
      type: object
      required: [items, next]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Item"}}
        next: {type: [string, "null"]}
        hidden: {type: integer, description: How many things in a listed folder are hidden.}
    Conversation:
      $ref: "#/components/schemas/Item"
      required: [project, agent, asked, outcome, state, files_changed, commits, learned]
      properties:
        project: {type: string}
        agent: {type: string}
        asked: {type: string, description: The person's first request.}
        outcome: {type: string, description: "The agent's last message, in Markdown."}
        state: {enum: [finished, waiting, working, stopped, interrupted, error]}
        question: {type: string, description: What the agent waits to be told.}
        active_seconds: {type: integer}
        files_changed: {type: array, items: {type: string}, description: The paths as the agent wrote them.}
        commits:
          type: array
          items: {$ref: "#/components/schemas/Fact", properties: {hash: {type: string}, subject: {type: string}}}
        pull_requests:
          type: array
          items: {$ref: "#/components/schemas/Fact", properties: {url: {type: string}, title: {type: string}}}
        last_test: {$ref: "#/components/schemas/Run"}
        last_command: {$ref: "#/components/schemas/Run"}
        learned: {type: array, items: {type: string}, description: The ids of the memories that it wrote.}
        subagent: {type: boolean, description: True for a subagent whose parent is gone.}
        subagents: {type: array, items: {type: string}, description: The ids of its subagents' conversations.}
    Fact:
      properties:
        time: {type: [string, "null"], format: date-time}
        message: {type: string, description: The path of the page that shows its message.}
    Run:
      $ref: "#/components/schemas/Fact"
      type: [object, "null"]
      properties:
        command: {type: string}
        failed: {type: [boolean, "null"], description: Null if neither its exit status nor its output tells.}
    Change:
      $ref: "#/components/schemas/Item"
      required: [entry, change, whole, before, after, index_lines, version]
      properties:
        entry: {type: string, description: The id of its entry.}
        change: {enum: [added, rewritten, removed]}
        changes: {type: integer, description: "With by=file, how many single changes its id stands for."}
        moved: {type: [object, "null"], description: "For a move, the headings `from` and `to`."}
        withheld: {type: boolean, description: It goes against an earlier decision and is left out of recall.}
        whole: {type: boolean, description: The entry came or went as a whole.}
        before: {type: string}
        after: {type: string}
        index_lines: {type: array, items: {type: string}, description: Decided together with it.}
        version: {type: string}
        quotes: {type: array, items: {type: object}, description: "Of a proposal: each has `conversation`, `text` and `url`."}
        proposal:
          type: object
          description: Only a proposal has this.
          properties:
            status: {enum: [waiting, kept, corrected, rejected]}
            origin: {type: string, description: The agent or the model that made it.}
            conversations: {type: integer, description: In how many the person said it.}
            when: {type: array, items: {type: string}}
            before: {type: array, items: {type: string}}
            replaces: {type: array, items: {type: string}}
            repeats: {type: [string, "null"], description: "A memory that says this already, and would get a cue."}
    Conflicts:
      description: The memories that disagree with it, until the person settles which holds.
      type: array
      items:
        $ref: "#/components/schemas/Item"
        required: [text, difference, newer]
        properties:
          text: {type: string, description: The sentence that disagrees.}
          difference: {enum: [negation, number, name]}
          newer: {type: boolean, description: Whether this is the newer of the two.}
    Memory:
      $ref: "#/components/schemas/Item"
      required: [trust, origin, project, confirmed, conversations, outcomes, successes, status]
      properties:
        trust: {$ref: "#/components/schemas/Trust"}
        origin: {type: string}
        project: {type: [string, "null"]}
        confirmed: {type: string, format: date-time, description: When it was last confirmed.}
        conversations: {type: integer, description: In how many an agent has said it.}
        outcomes: {type: integer}
        successes: {type: integer}
        status: {enum: [candidate, active, retired, null], description: Of a skill.}
        when: {type: array, items: {type: string}, description: What a person might say when it matters.}
        before: {type: array, items: {type: string}, description: The commands and file globs that bring it.}
