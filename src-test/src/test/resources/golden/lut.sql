-- Three-valued logic.
SELECT k, in_static_lut(k, array(10, 20, NULL)), in_static_lut(k, array(10)) FROM VALUES (10), (15), (NULL) t(k);
--> 10 | true | true
--> 15 | NULL | false
--> NULL | NULL | NULL
SELECT k FROM VALUES (10), (15), (NULL) t(k) WHERE NOT in_static_lut(k, array(10, 20, NULL));
SELECT k, in_static_lut(k, (SELECT * FROM VALUES (10), (NULL))) FROM VALUES (10), (15), (NULL) t(k);
--> 10 | true
--> 15 | NULL
--> NULL | NULL
SELECT in_static_lut(k, array()), in_static_lut(k, (SELECT id FROM range(9) WHERE id < 0)), in_static_lut(k, array(NULL))
FROM VALUES (1), (NULL) t(k);
--> false | false | NULL
--> false | false | NULL
SELECT in_static_lut(NULL, array(1)), in_static_lut(NULL, array('a')), in_static_lut(NULL, array());
--> NULL | NULL | false

-- No key is reserved, and none passes through a double.
SELECT in_static_lut(k, array(5L)), in_static_lut(k, array(-1L, 0L, -9223372036854775808L, 9223372036854775807L))
FROM VALUES (-1L), (0L), (-9223372036854775808L), (9223372036854775807L) t(k);
--> false | true
--> false | true
--> false | true
--> false | true
SELECT k, in_static_lut(k, array(9007199254740993L)) FROM VALUES (9007199254740992L), (9007199254740993L) t(k);
--> 9007199254740992 | false
--> 9007199254740993 | true

-- Types and their coercion.
SELECT in_static_lut(double('NaN'), array(float('NaN'))), in_static_lut(double('-0.0'), array(0d)), in_static_lut(0.1f, array(0.1d));
--> true | true | false
SELECT in_static_lut(1Y, array(257, 4294967297L)), in_static_lut(2, array(2.0, 2.5)), in_static_lut(2.50, array(2.5));
--> false | true | true
SELECT in_static_lut('01', array(1));
--ansi> true
--legacy> false
SELECT in_static_lut(DATE'2020-01-01', array(TIMESTAMP'2020-01-01 00:00:00')), in_static_lut(DATE'2020-01-02', array('2020-01-02'));
--> true | true
SELECT k, in_static_lut(k, array('', 'héllo wörld, at some length', "') --")) FROM VALUES (''), ('héllo wörld, at some length'), ('héllo'), (' ') t(k) WHERE k != ' ';
--> | true
--> héllo wörld, at some length | true
--> héllo | false
SELECT in_static_lut('ABC' COLLATE UTF8_LCASE, array('abc')), in_static_lut('Ä', array('a' COLLATE UNICODE_CI_AI)), in_static_lut('a  ' COLLATE UTF8_BINARY_RTRIM, array('a'));
--> true | true | true
SELECT in_static_lut((1, NULL), array((1, int(NULL)))), in_static_lut(array(1, 2), array(array(1), array(1, 2))), in_static_lut(X'00', array(X''));
--> true | true | false
SELECT in_static_lut((id, 'a'), (SELECT 1, 'a')) FROM range(2);
--> false
--> true
SELECT in_static_lut(current_date(), array(current_date())), in_static_lut(4, transform(sequence(1, 3), x -> x * x)), in_static_lut(99999, sequence(0, 1000000000, 99999));
--> true | true | true

-- It is an ordinary expression.
SELECT sum(CASE WHEN in_static_lut(id, (SELECT id * 3 FROM range(4))) THEN id END) FROM range(100);
--> 18
SELECT a.id, b.id FROM range(3) a JOIN range(3) b ON in_static_lut(a.id * 10 + b.id, (SELECT * FROM VALUES (1), (22)));
--> 0 | 1
--> 2 | 2
SELECT /*+ BROADCAST(a) */ a.id, b.id FROM range(3) a JOIN range(9) b ON static_lut_get(a.id, (SELECT id, id + 7 FROM range(3))) = b.id;
--> 0 | 7
--> 1 | 8
SELECT filter(sequence(id, 6), x -> in_static_lut(x, (SELECT id * 2 FROM range(3)))) FROM range(2) /* extension */;
--> [0,2,4]
--> [2,4]
WITH s AS (SELECT id FROM range(2))
SELECT transform(array(array(1, 2)), a -> transform(a, x -> static_lut_get(x, pairs => (SELECT id, -id FROM s)))) /* extension */;
--> [[-1,null]]
SELECT id % 2 FROM range(5) GROUP BY id % 2 HAVING in_static_lut(count(*), (SELECT 3));
--> 0

SELECT k, static_lut_get(k, map('a', 1.5, 'b', NULL)), static_lut_get(k, (SELECT * FROM VALUES ('a', 'x'), ('a', 'x'), (NULL, 'y'), ('c', '')))
FROM VALUES ('a'), ('b'), (NULL) t(k);
--> a | 1.5 | x
--> b | NULL | NULL
--> NULL | NULL | NULL
SELECT static_lut_get(id, (SELECT id, array(id, NULL) FROM range(1))), static_lut_get(id, map(1, map('k', (1, 'v')))) FROM range(2);
--> [0,null] | NULL
--> NULL | {"k":{"col1":1,"col2":"v"}}

-- Errors.
SELECT static_lut_get(1, (SELECT least(id, 41), id FROM range(43)));
--> error: static_lut_get ... two different values ... 41L
SELECT static_lut_get('x', (SELECT k COLLATE UTF8_LCASE, v FROM VALUES ('Ab', 1), ('aB', 2) t(k, v)));
--> error: two different values ... 'Ab'
SELECT in_static_lut(id, array(id)) FROM range(2);
--> error: NON_FOLDABLE_INPUT ... `set`
SELECT in_static_lut(1, 1);
--> error: UNEXPECTED_INPUT_TYPE ... `set` ... ARRAY
SELECT in_static_lut(1, array(array(1)));
--> error: DATA_DIFF_TYPES ... in_static_lut
SELECT in_static_lut(map(1, 1), array(map(1, 1)));
--> error: INVALID_ORDERING_TYPE
SELECT in_static_lut(1, (SELECT 1, 2));
--> error: must return one column
SELECT in_static_lut(1, (SELECT b.id FROM range(2) b WHERE b.id = a.id)) FROM range(2) a;
--> error: must not refer to the outer query
SELECT in_static_lut(1, cast(NULL AS ARRAY<INT>));
--> error: `set` must not be NULL
SELECT in_static_lut(1);
--> error: REQUIRED_PARAMETER_NOT_FOUND ... `set`
