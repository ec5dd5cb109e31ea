PRAGMA application_id = 1751937908;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "facts" VALUES('code','4CA8AB3E');
CREATE TABLE steps (
    id INTEGER PRIMARY KEY,
    annotator TEXT NOT NULL,
    task TEXT NOT NULL,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    content TEXT NOT NULL,
    text INTEGER REFERENCES texts,
    document TEXT,
    left_system TEXT,
    right_system TEXT,
    assignment TEXT,
    shown_at REAL NOT NULL,
    answer TEXT,
    answered_at REAL,
    UNIQUE (annotator, task, name)
);
INSERT INTO "steps" VALUES(1,'p','highlight','consent','consent','{"text": "This is a research study of how highlights help readers. You will read a few documents and answer short questions.\n\nWe store your answers, the time that you take, and the participant id in your link. Taking part is voluntary, and you may stop at any time by closing this page."}',NULL,NULL,NULL,NULL,NULL,1.7988420745041584968e+09,'true',1.79884207450436568263e+09);
INSERT INTO "steps" VALUES(2,'p','highlight','profile','profile','{"questions": [{"item": "age", "question": "How old are you?", "options": ["18 to 29", "30 to 44", "45 to 59", "60 or over"]}, {"item": "highlights when reading", "question": "How often do you highlight when you read?", "options": ["never", "sometimes", "often"]}]}',NULL,NULL,NULL,NULL,NULL,1.79884207450445437427e+09,'{}',1.79884207450558805466e+09);
INSERT INTO "steps" VALUES(3,'p','highlight','tutorial','tutorial','{"budget": 2, "picks": [[0, 2], [0, 3]], "scale": [1, 10], "direction": "ltr", "title": "The footbridge", "sentences": [["", "The town will close its old footbridge next month."], [" ", "Ducks often gather beneath it."], [" ", "Engineers found that its beams are rotten."], [" ", "The railings were painted green last year."], [" ", "A new bridge will open in the spring."]]}',NULL,NULL,NULL,NULL,NULL,1.7988420745058233738e+09,'true',1.79884207450682711603e+09);
INSERT INTO "steps" VALUES(4,'p','highlight','document-1','highlight','{"n": 1, "total": 1, "size": 5, "budget": 1}',1,'served',NULL,NULL,NULL,1.79884207450941157342e+09,'[1]',1.79884207451048707968e+09);
INSERT INTO "steps" VALUES(5,'p','highlight','done','done','{}',NULL,NULL,NULL,NULL,NULL,1.79884207451062583921e+09,'true',1.79884207451068544388e+09);
CREATE TABLE texts (
    id INTEGER PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    document TEXT NOT NULL,
    title TEXT,
    text TEXT NOT NULL,
    sentences TEXT NOT NULL  -- [[id, start, end], ...]
);
INSERT INTO "texts" VALUES(1,'bee862702b51428944e26532d0822b6b3348ff562cbf4bbcc0b002fd5235a1da','served',NULL,'The bridge is closed. Repairs start in May. Buses still run. Ferries run too. The mayor left. Nobody was hurt.','[["0", 0, 21], ["1", 22, 60], ["2", 61, 77], ["3", 78, 93], ["4", 94, 110]]');
CREATE INDEX steps_by_load ON steps (kind, document, left_system, right_system, answered_at, shown_at);
COMMIT;
