-- One simulated participant, as format 1 stores them. Every later release must read this.
PRAGMA application_id = 1751937908;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "facts" VALUES('code','4CBF5FEF');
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
INSERT INTO "steps" VALUES(1,'simulated-1','highlight','consent','consent','{"text": "A simulated participant."}',NULL,NULL,NULL,NULL,NULL,1.79879340947841286652e+09,'true',1798793409.47855);
INSERT INTO "steps" VALUES(2,'simulated-1','highlight','profile','profile','{"questions": [{"item": "age", "question": "How old are you?", "options": ["18 to 29", "30 to 44", "45 to 59", "60 or over"]}, {"item": "highlights when reading", "question": "How often do you highlight when you read?", "options": ["never", "sometimes", "often"]}]}',NULL,NULL,NULL,NULL,NULL,1.79879340947869372372e+09,'{"age": "60 or over", "highlights when reading": "sometimes"}',1.79879340947883272164e+09);
INSERT INTO "steps" VALUES(3,'simulated-1','highlight','tutorial','tutorial','{"budget": 2, "picks": [[0, 2], [0, 3]], "scale": [1, 10], "direction": "ltr", "title": "The footbridge", "sentences": [["", "The town will close its old footbridge next month."], [" ", "Ducks often gather beneath it."], [" ", "Engineers found that its beams are rotten."], [" ", "The railings were painted green last year."], [" ", "A new bridge will open in the spring."]]}',NULL,NULL,NULL,NULL,NULL,1.79879340947908496857e+09,'true',1.79879340947922968865e+09);
INSERT INTO "steps" VALUES(4,'simulated-1','highlight','document-1','highlight','{"n": 1, "total": 1, "size": 2, "budget": 1}',1,'b',NULL,NULL,NULL,1.79879340948246979709e+09,'[0]',1.79879340948272156718e+09);
INSERT INTO "steps" VALUES(5,'simulated-1','highlight','why-1','why','{}',1,'b',NULL,NULL,NULL,1.7987934094828667641e+09,'"The main points."',1.79879340948296689989e+09);
INSERT INTO "steps" VALUES(6,'simulated-1','highlight','done','done','{}',NULL,NULL,NULL,NULL,NULL,1.79879340948305201531e+09,'true',1.79879340948310279847e+09);
INSERT INTO "steps" VALUES(7,'simulated-1','compare','consent','consent','{"text": "A simulated participant."}',NULL,NULL,NULL,NULL,NULL,1.79879340948539805412e+09,'true',1.79879340948545384405e+09);
INSERT INTO "steps" VALUES(8,'simulated-1','compare','profile','profile','{"questions": [{"item": "age", "question": "How old are you?", "options": ["18 to 29", "30 to 44", "45 to 59", "60 or over"]}, {"item": "highlights when reading", "question": "How often do you highlight when you read?", "options": ["never", "sometimes", "often"]}]}',NULL,NULL,NULL,NULL,NULL,1.79879340948551177982e+09,'{"age": "45 to 59", "highlights when reading": "often"}',1.79879340948565149302e+09);
INSERT INTO "steps" VALUES(9,'simulated-1','compare','before','ranking','{"options": ["academic papers", "news articles", "manuals", "fiction"]}',NULL,NULL,NULL,NULL,NULL,1.79879340948569726946e+09,'[3, 1, 2, 0]',1.79879340948583483694e+09);
INSERT INTO "steps" VALUES(10,'simulated-1','compare','tutorial','tutorial','{"budget": 2, "picks": [[0, 2], [0, 3]], "scale": [1, 10], "direction": "ltr", "title": "The footbridge", "sentences": [["", "The town will close its old footbridge next month."], [" ", "Ducks often gather beneath it."], [" ", "Engineers found that its beams are rotten."], [" ", "The railings were painted green last year."], [" ", "A new bridge will open in the spring."]]}',NULL,NULL,NULL,NULL,NULL,1.79879340948592638966e+09,'true',1.79879340948601984971e+09);
INSERT INTO "steps" VALUES(11,'simulated-1','compare','document-1','compare','{"n": 1, "total": 1, "size": 2, "picks": [[0], [0]], "scale": [1, 10]}',2,'a','coverage','facts',NULL,1.79879340955387449262e+09,'{"votes": [[1], [-1]], "ratings": [4, 9]}',1.79879340955418086053e+09);
INSERT INTO "steps" VALUES(12,'simulated-1','compare','after','ranking','{"options": ["academic papers", "news articles", "manuals", "fiction"]}',NULL,NULL,NULL,NULL,NULL,1.79879340955429697034e+09,'[1, 3, 0, 2]',1.79879340955444192882e+09);
INSERT INTO "steps" VALUES(13,'simulated-1','compare','done','done','{}',NULL,NULL,NULL,NULL,NULL,1.79879340955452370637e+09,'true',1.79879340955460429191e+09);
CREATE TABLE texts (
    id INTEGER PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    document TEXT NOT NULL,
    title TEXT,
    text TEXT NOT NULL,
    sentences TEXT NOT NULL  -- [[id, start, end], ...]
);
INSERT INTO "texts" VALUES(1,'06e31459a39a1124f0161d28394a2a391238063d023c67d5e72545bd7a937aea','b',NULL,'Snow came. Roads closed at once.','[["0", 0, 10], ["1", 11, 32]]');
INSERT INTO "texts" VALUES(2,'81915248bca1ee31e052ac754a8a38d3509548b4d0669e5cb56a88c296865779','a',NULL,'Rain fell. It stopped.','[["0", 0, 10], ["1", 11, 22]]');
CREATE INDEX steps_by_load ON steps (kind, document, left_system, right_system, answered_at, shown_at);
COMMIT;
