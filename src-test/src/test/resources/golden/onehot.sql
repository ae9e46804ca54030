SELECT one_hot(x, 3) FROM VALUES (0), (2), (NULL) t(x);
--> [1.0,0.0,0.0]
--> [0.0,0.0,1.0]
--> NULL
SELECT one_hot(x, 2, 'ZEROS'), one_hot(x, 2, unknown => 'extra'), one_hot(x, 2, 'zeros', 'index'), one_hot(x, 2, 'extra', 'index')
FROM VALUES (-1L), (1L), (4294967296L) t(x);
--> [0.0,0.0] | [0.0,0.0,1.0] | NULL | 2
--> [0.0,1.0] | [0.0,1.0,0.0] | 1 | 1
--> [0.0,0.0] | [0.0,0.0,1.0] | NULL | 2
SELECT one_hot(NULL, 2), one_hot(array(array(1), NULL, array(NULL, 0)), 2), one_hot(array(), 2);
--> NULL | [[[0.0,1.0]],null,[null,[1.0,0.0]]] | []

-- The width comes from the labels, never from the rows at hand.
SELECT one_hot(x, array('ash', 'elm', 'oak')) FROM VALUES ('oak') t(x);
--> [0.0,0.0,1.0]
SELECT one_hot(array('elm', 'oak'), (SELECT * FROM VALUES ('oak'), ('ash'), (NULL), ('elm'), ('oak')), format => 'index'),
  one_hot('elm', (SELECT array('oak', 'elm')));
--> [1,2] | [0.0,1.0]
SELECT one_hot(double('NaN'), array(0d, double('NaN'))), one_hot('ELM' COLLATE UTF8_LCASE, array('ash', 'elm')), one_hot(DATE'2020-01-02', array(DATE'2020-01-02'));
--> [0.0,1.0] | [0.0,1.0] | [1.0]

SELECT one_cold(s) FROM VALUES (array(0.1d, 0.7d, 0.7d)), (array(NULL, -2d, -1d)), (array(-1d, 0d)) t(s);
--> 1
--> 2
--> 1
SELECT count(one_cold(s)), count(*) FROM VALUES (array()), (array(NULL)), (array(0d, double('-0.0'))), (array(1d, double('NaN'))), (NULL) t(s);
--> 0 | 5
SELECT one_cold(array(array(1, 2), NULL, array(0, 0))), one_cold(NULL), one_cold(array(1.00000000000000000001, 1.00000000000000000002, 0));
--> [1,null,null] | NULL | 1
SELECT x, one_cold(one_hot(x, array('a', 'b'), 'extra'), array('a', 'b')), one_cold(one_hot(x, array('a', 'b'), 'zeros'), (SELECT * FROM VALUES ('b'), ('a')))
FROM VALUES ('b'), ('z') t(x);
--> b | b | b
--> z | NULL | NULL

SELECT one_hot_labels(x) FROM VALUES (1d), (double('NaN')), (double('-0.0')), (NULL), (0d), (double('NaN')) t(x);
--> [0.0,1.0,NaN]
SELECT size(one_hot_labels(x COLLATE UTF8_LCASE)) FROM VALUES ('a'), ('A'), ('b') t(x);
--> 2
SELECT one_hot_matmul(i, array(array(1f, 2f), array(3f, NULL))) FROM VALUES (array(1, NULL, 0)), (NULL) t(i);
--> [[3.0,null],null,[1.0,2.0]]
--> NULL
SELECT one_hot_matmul(10, (SELECT id * 10, array(id, 0.5) FROM range(3)));
--> [1.0,0.5]
SELECT one_hot_scatter_add(i, v, 2), one_hot_scatter_add(NULL, v, 2) FROM VALUES (1, array(0.5)), (NULL, array(9.0)), (0, NULL), (1, array(2.0)) t(i, v);
--> [[0.0],[2.5]] | NULL

-- Errors.
SELECT one_hot_matmul(id, array(array(1), array(2))) FROM range(3);
--> error: `one_hot_matmul` ... `index` must be the index of a row of `weights`, but got 2L
SELECT one_hot_matmul(0, array(array(1), array(2, 3)));
--> error: vectors of one length ... index 1 has 2
SELECT one_hot_matmul(0, (SELECT 0, array(id) FROM range(2)));
--> error: must not repeat an index
SELECT one_hot_scatter_add(id, array(1), 2) FROM range(3);
--> error: `one_hot_scatter_add` ... `index` must be in [0, 2), but got 2
SELECT one_hot_scatter_add(0, sequence(0, id), 2) FROM range(0, 2, 1, 1);
--> error: `vector` must have the same length in every row, 1, but got 2
SELECT one_hot_scatter_add(0, sequence(0, 99), 16000000);
--> error: at most 134217728 bytes
SELECT one_hot(x, 3) FROM VALUES (1), (3) t(x);
--> error: INVALID_PARAMETER_VALUE ... `one_hot` ... `x` must be in [0, 3) ... but got 3
SELECT one_hot(x, array('ash')) FROM VALUES (array('ash', "it's")) t(x);
--> error: one of the labels ... but got 'it\'s'
SELECT one_hot(x, array((1, 'a'))) FROM VALUES (named_struct('col1', 2, 'col2', 'b')) t(x);
--> error: one of the labels ... 2 ... 'b'
SELECT one_hot('a', array('a', 'b', 'a'));
--> error: `classes` must not repeat a label ... 'a'
SELECT one_hot('a', array('a', NULL));
--> error: `classes` must not hold NULL
SELECT one_hot(1, (SELECT array(id) FROM range(2)));
--> error: exactly one array
SELECT one_hot(0, 0);
--> error: VALUE_OUT_OF_RANGE ... `classes` ... current value = 0
SELECT one_hot(0, 2000000000);
--> error: VALUE_OUT_OF_RANGE ... 33554432
SELECT one_hot(sequence(0, id + 999), 1000000) FROM range(1);
--> error: at most 134217728 bytes
SELECT one_hot(1, id) FROM range(3);
--> error: NON_FOLDABLE_INPUT ... `classes`
SELECT one_hot(1.5, 3);
--> error: UNEXPECTED_INPUT_TYPE ... `x`
SELECT one_hot(1, 3, unknown => 'skip');
--> error: INVALID_ARG_VALUE ... 'error', 'zeros', 'extra' ... 'skip'
SELECT one_cold(array('a'));
--> error: UNEXPECTED_INPUT_TYPE ... `scores`
SELECT one_cold(s, array('a', 'b')) FROM VALUES (array(1, 2, 3, 4)) t(s);
--> error: `one_cold` ... one element per label (2) ... but got 4

-- An element of a NULL result is NULL.
SELECT one_hot(x, 2)[int(id)], shuffle_sample(x, 1)[int(id)] FROM (SELECT id, nullif(id, 0) AS x FROM range(1));
--> NULL | NULL
