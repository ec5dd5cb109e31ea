PRAGMA application_id = 1751937908;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "facts" VALUES('code','46491C1D');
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
INSERT INTO "steps" VALUES(1,'pat','highlight','consent','consent','{"text": "This is a research study of how highlights help readers. You will read a few documents and answer short questions.\n\nWe store your answers, the time that you take, and the participant id in your link. Taking part is voluntary, and you may stop at any time by closing this page."}',NULL,NULL,NULL,NULL,NULL,1.79889439231567978857e+09,'true',1798894392.31598);
INSERT INTO "steps" VALUES(2,'pat','highlight','profile','profile','{"questions": [{"item": "age", "question": "How old are you?", "options": ["18 to 29", "30 to 44", "45 to 59", "60 or over"]}, {"item": "highlights when reading", "question": "How often do you highlight when you read?", "options": ["never", "sometimes", "often"]}]}',NULL,NULL,NULL,NULL,NULL,1.79889439231613659864e+09,'{"age": "30 to 44", "highlights when reading": "often"}',1.79889439242740106577e+09);
INSERT INTO "steps" VALUES(3,'pat','highlight','tutorial','tutorial','{"budget": 2, "picks": [[0, 2], [0, 3]], "scale": [1, 10], "direction": "ltr", "title": "The footbridge", "sentences": [["", "The town will close its old footbridge next month."], [" ", "Ducks often gather beneath it."], [" ", "Engineers found that its beams are rotten."], [" ", "The railings were painted green last year."], [" ", "A new bridge will open in the spring."]]}',NULL,NULL,NULL,NULL,NULL,1.79889439242776441574e+09,'true',1.79889439252345943449e+09);
INSERT INTO "steps" VALUES(4,'pat','highlight','document-1','highlight','{"n": 1, "total": 1, "size": 7, "budget": 1}',1,'served-plain',NULL,NULL,NULL,1.79889439253927302365e+09,'[6]',1.79889439260468029973e+09);
INSERT INTO "steps" VALUES(5,'pat','highlight','why-1','why','{}',1,'served-plain',NULL,NULL,NULL,1.79889439260501360893e+09,'"The main points."',1.79889439265144443513e+09);
INSERT INTO "steps" VALUES(6,'pat','highlight','done','done','{}',NULL,NULL,NULL,NULL,NULL,1.79889439265163969994e+09,'true',1.79889439265173387526e+09);
CREATE TABLE texts (
    id INTEGER PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    document TEXT NOT NULL,
    title TEXT,
    text TEXT NOT NULL,
    sentences TEXT NOT NULL  -- [[id, start, end], ...]
);
INSERT INTO "texts" VALUES(1,'1ebf07a6fffcf083c4ab15977726e460d80e23bf4ac876e454ad514a66687208','served-plain',NULL,'The bridge is closed. Repairs start in May. Buses still run. Yields fell.[1] They rose. He said no. Nobody argued. The film "Who Knew?", released in June, failed. Ferries run too.','[["0", 0, 21], ["1", 22, 60], ["2", 61, 76], ["3", 77, 87], ["4", 88, 114], ["5", 115, 162], ["6", 163, 179]]');
CREATE INDEX steps_by_load ON steps (kind, document, left_system, right_system, answered_at, shown_at);
COMMIT;
