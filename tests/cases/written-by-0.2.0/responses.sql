PRAGMA application_id = 1751937908;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "facts" VALUES('code','7B81A57D');
INSERT INTO "facts" VALUES('salt','96a4c1914bb9533797a6374f34e66297');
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
INSERT INTO "steps" VALUES(1,'pat','highlight','consent','consent','{"text": "This is a research study of how highlights help readers. You will read a few documents and answer short questions.\n\nWe store your answers, the time that you take, and the participant id in your link. Taking part is voluntary, and you may stop at any time by closing this page.", "platform": "link"}',NULL,NULL,NULL,NULL,NULL,1.79889439334329867365e+09,'true',1.79889439334349846835e+09);
INSERT INTO "steps" VALUES(2,'pat','highlight','profile','profile','{"questions": [{"item": "age", "question": "How old are you?", "options": ["18 to 29", "30 to 44", "45 to 59", "60 or over"]}, {"item": "highlights when reading", "question": "How often do you highlight when you read?", "options": ["never", "sometimes", "often"]}]}',NULL,NULL,NULL,NULL,NULL,1.79889439334371900557e+09,'{"age": "30 to 44", "highlights when reading": "often"}',1.79889439337606716153e+09);
INSERT INTO "steps" VALUES(3,'pat','highlight','tutorial','tutorial','{"budget": 2, "picks": [[0, 2], [0, 3]], "direction": "ltr", "title": "The footbridge", "sentences": [["", "The town will close its old footbridge next month."], [" ", "Ducks often gather beneath it."], [" ", "Engineers found that its beams are rotten."], [" ", "The railings were painted green last year."], [" ", "A new bridge will open in the spring."]]}',NULL,NULL,NULL,NULL,NULL,1.79889439337649583816e+09,'true',1.79889439340399265288e+09);
INSERT INTO "steps" VALUES(4,'pat','highlight','document-1','highlight','{"n": 1, "total": 7, "size": 2, "budget": 1, "blocks": [{"kind": "paragraph", "level": 0, "marker": "", "positions": [0, 1], "text": ""}]}',1,'served-fares',NULL,NULL,NULL,1.79889439342971754068e+09,'[0]',1.79889439346343207358e+09);
INSERT INTO "steps" VALUES(5,'pat','highlight','why-1','why','{}',1,'served-fares',NULL,NULL,NULL,1.79889439346382760996e+09,'"The main points."',1.79889439349996638293e+09);
INSERT INTO "steps" VALUES(6,'pat','highlight','document-2','highlight','{"n": 2, "total": 7, "size": 2, "budget": 1, "blocks": [{"kind": "paragraph", "level": 0, "marker": "", "positions": [0, 1], "text": ""}]}',2,'served-farm',NULL,NULL,NULL,1.79889439350272965431e+09,'[1]',1.79889439355576705929e+09);
INSERT INTO "steps" VALUES(7,'pat','highlight','why-2','why','{}',2,'served-farm',NULL,NULL,NULL,1.7988943935565552711e+09,'"The main points."',1.79889439372018885609e+09);
INSERT INTO "steps" VALUES(8,'pat','highlight','document-3','highlight','{"n": 3, "total": 7, "size": 9, "budget": 2, "blocks": [{"kind": "paragraph", "level": 0, "marker": "", "positions": [0, 1, 2, 3, 4, 5], "text": ""}, {"kind": "paragraph", "level": 0, "marker": "", "positions": [6, 7, 8], "text": ""}]}',3,'served-memo',NULL,NULL,NULL,1.79889439373901510233e+09,'[1, 7]',1.79889439386356329918e+09);
INSERT INTO "steps" VALUES(9,'pat','highlight','why-3','why','{}',3,'served-memo',NULL,NULL,NULL,1.7988943938641786575e+09,'"The main points."',1.7988943939391074181e+09);
INSERT INTO "steps" VALUES(10,'pat','highlight','document-4','highlight','{"n": 4, "total": 7, "size": 4, "budget": 1, "blocks": [{"kind": "paragraph", "level": 0, "marker": "", "positions": [0, 1], "text": ""}, {"kind": "paragraph", "level": 0, "marker": "", "positions": [2, 3], "text": ""}]}',4,'served-notes',NULL,NULL,NULL,1.79889439394280362125e+09,'[3]',1.79889439401240611073e+09);
INSERT INTO "steps" VALUES(11,'pat','highlight','why-4','why','{}',4,'served-notes',NULL,NULL,NULL,1.7988943940130393505e+09,'"The main points."',1.79889439405334448807e+09);
INSERT INTO "steps" VALUES(12,'pat','highlight','document-5','highlight','{"n": 5, "total": 7, "size": 9, "budget": 2}',5,'served-plain',NULL,NULL,NULL,1.7988943940728638172e+09,'[6, 7]',1.79889439410662174221e+09);
INSERT INTO "steps" VALUES(13,'pat','highlight','why-5','why','{}',5,'served-plain',NULL,NULL,NULL,1.79889439410713386537e+09,'"The main points."',1798894394.15238);
INSERT INTO "steps" VALUES(14,'pat','highlight','document-6','highlight','{"n": 6, "total": 7, "size": 7, "budget": 1, "blocks": [{"kind": "paragraph", "level": 0, "marker": "", "positions": [0, 1, 2], "text": ""}, {"kind": "paragraph", "level": 0, "marker": "", "positions": [3], "text": ""}, {"kind": "paragraph", "level": 0, "marker": "", "positions": [4, 5, 6], "text": ""}]}',6,'served-ward',NULL,NULL,NULL,1.7988943941887660027e+09,'[6]',1.79889439431997489931e+09);
INSERT INTO "steps" VALUES(15,'pat','highlight','why-6','why','{}',6,'served-ward',NULL,NULL,NULL,1.79889439432058835036e+09,'"The main points."',1.79889439436427235607e+09);
INSERT INTO "steps" VALUES(16,'pat','highlight','document-7','highlight','{"n": 7, "total": 7, "size": 6, "budget": 1, "blocks": [{"kind": "paragraph", "level": 0, "marker": "", "positions": [0], "text": ""}, {"kind": "paragraph", "level": 0, "marker": "", "positions": [1], "text": ""}, {"kind": "paragraph", "level": 0, "marker": "", "positions": [2], "text": ""}, {"kind": "paragraph", "level": 0, "marker": "", "positions": [3, 4], "text": ""}, {"kind": "paragraph", "level": 0, "marker": "", "positions": [5], "text": ""}]}',7,'served-tank',NULL,NULL,NULL,1.7988943943757572174e+09,'[1]',1.79889439441593360904e+09);
INSERT INTO "steps" VALUES(17,'pat','highlight','why-7','why','{}',7,'served-tank',NULL,NULL,NULL,1.79889439441645097731e+09,'"The main points."',1.79889439447603178027e+09);
INSERT INTO "steps" VALUES(18,'pat','highlight','done','done','{}',NULL,NULL,NULL,NULL,NULL,1.79889439447664713864e+09,'true',1.79889439447674965863e+09);
CREATE TABLE texts (
    id INTEGER PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    document TEXT NOT NULL,
    title TEXT,
    text TEXT NOT NULL,
    sentences TEXT NOT NULL  -- [[id, start, end], ...]
);
INSERT INTO "texts" VALUES(1,'f5a40fb19d0c9be2037e8db1c63081b3368e50e10d143163b02b5818593a3df6','served-fares',NULL,'The fare is 45 euros. The hall is 90 m2 in size.','[["0", 0, 21], ["1", 22, 48]]');
INSERT INTO "texts" VALUES(2,'c0815a2925df3b3e8e1d934514e024305b4adfe50e5df12f9833f081bed630c6','served-farm',NULL,'The sign read ÙìÝãá. Nobody stopped.','[["0", 0, 20], ["1", 21, 36]]');
INSERT INTO "texts" VALUES(3,'d2130d64edbbff98d6dbc7e86f9f1ebb3f6995bd5bb1e50c911f0c3cae43c0cb','served-memo',NULL,'The day team checked section a of the line and then wrote a short note on what it had found there. The day team checked section b of the line and then wrote a short note on what it had found there. The day team checked section c of the line and then wrote a short note on what it had found there. The day team checked section d of the line and then wrote a short note on what it had found there. The day team checked section e of the line and then wrote a short note on what it had found there. The day team checked section f of the line and then wrote a short note on what it had found there.

The night team checked section a of the line and then wrote a short note on what it had found there. The night team checked section b of the line and then wrote a short note on what it had found there. The night team checked section c of the line and then wrote a short note on what it had found there.','[["0", 0, 98], ["1", 99, 197], ["2", 198, 296], ["3", 297, 395], ["4", 396, 494], ["5", 495, 593], ["6", 595, 695], ["7", 696, 796], ["8", 797, 897]]');
INSERT INTO "texts" VALUES(4,'ea1fc1f83119436df7ef6aabea3310ca017a761f02f8158caa6bb1df4a081455','served-notes','Fares','Fares

A ticket costs 45 euros. He said no. Nobody argued.

The hall has 40 m2 of floor. Boats leave at noon.','[["0", 7, 31], ["1", 32, 58], ["2", 60, 88], ["3", 89, 109]]');
INSERT INTO "texts" VALUES(5,'40ec9fd5f03c4beb5b1cbcc587365a2b5656f074061e706b6abdfb5372f222d1','served-plain',NULL,'The bridge is closed. Repairs start in May. Buses still run. Yields fell.[1] They rose. He said no. Nobody argued. The film "Who Knew?", released in June, failed. Ferries run too.','[["s0", 0, 21], ["s1", 22, 43], ["s2", 44, 60], ["s3", 61, 73], ["s4", 73, 87], ["s5", 88, 114], ["s6", 115, 134], ["s7", 134, 162], ["s8", 163, 179]]');
INSERT INTO "texts" VALUES(6,'f2eda02e8b19dcc779a892c3fd656000443913c22bd736f6b01b39a915fbc268','served-ward',NULL,'The day team checked section a of the line and then wrote a short note on what it had found there. The day team checked section b of the line and then wrote a short note on what it had found there. The day team checked section c of the line and then wrote a short note on what it had found there.

recover until the spring.

The night team checked section a of the line and then wrote a short note on what it had found there. The night team checked section b of the line and then wrote a short note on what it had found there. The night team checked section c of the line and then wrote a short note on what it had found there.','[["0", 0, 98], ["1", 99, 197], ["2", 198, 296], ["3", 298, 323], ["4", 325, 425], ["5", 426, 526], ["6", 527, 627]]');
INSERT INTO "texts" VALUES(7,'e9ceeda1c6925f77d258ae24efde3fa0e1800a478711194182abab79e6142d77','served-tank',NULL,'Each tank holds 106 litres.

The flow is at the gate.

See for the dates.

The valve is shut. Ask about the old price.

The sign says in red.','[["0", 0, 27], ["1", 29, 53], ["2", 55, 73], ["3", 75, 93], ["4", 94, 118], ["5", 120, 141]]');
CREATE INDEX steps_by_load ON steps (kind, document, left_system, right_system, answered_at, shown_at);
COMMIT;
