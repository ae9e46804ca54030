SELECT prefix_scan(a) FROM VALUES (array(1, 2, 3)), (array(NULL, 2, NULL, 3)), (array()), (NULL) t(a);
--> [1,3,6]
--> [null,2,2,5]
--> []
--> NULL
SELECT prefix_scan(a, 'product'), prefix_scan(a, 'MIN'), prefix_scan(a, 'max'), prefix_scan(a, 'fill') FROM VALUES (array(3, NULL, 2, 4)) t(a);
--> [3,3,6,24] | [3,3,2,2] | [3,3,3,4] | [3,3,2,4]
SELECT prefix_scan(array(1, 4, 2, 7, 1), weight => array(9, 2, 3, 0, 5)), prefix_scan(array(1, 1, 1), weight => array(NULL, NULL, 3), initial => 10);
--> [1,6,20,7,36] | [11,12,37]
SELECT prefix_scan(array(NULL, 1d, 1d), weight => array(double('NaN'), double('NaN'), 2d));
--> [null,1.0,3.0]
SELECT prefix_scan(array(4, -9, 3, 5, -2), floor => 0), prefix_scan(array(9, 9, -3), cap => 5), prefix_scan(array(1, -3), floor => 0.5);
--> [4,0,3,8,6] | [5,5,2] | [1.0,0.5]
SELECT prefix_scan(a, reset => r), prefix_scan(a, reset => r, initial => 10), prefix_scan(a, reset => r, exclusive => true), prefix_scan(a, reset => r, reverse => true)
FROM VALUES (array(1, 2, NULL, 4, 5), array(false, NULL, true, false, true)) t(a, r);
--> [1,3,null,4,5] | [11,13,10,14,15] | [null,1,null,null,null] | [3,2,null,9,5]
SELECT prefix_scan(array(1, 2), reset => true), prefix_scan(array(1, 2), exclusive => true, initial => 0), prefix_scan(array(1f, NULL), 'max', initial => 2);
--> [1,2] | [0,1] | [2.0,2.0]
SELECT prefix_scan(array(1d, double('NaN'), 0d), 'max'), prefix_scan(array(double('NaN'), 1d), 'min'), prefix_scan(array('b', 'A', 'c' COLLATE UTF8_LCASE), 'min');
--> [1.0,NaN,NaN] | [NaN,1.0] | ["b","A","A"]
SELECT prefix_scan(array(1.10, 2.25), floor => 2), prefix_scan(array(array(1), NULL), 'fill'), prefix_scan(array(INTERVAL 1 DAY, INTERVAL 2 DAY))[1] = INTERVAL 3 DAY;
--> [2.00,4.25] | [[1],[1]] | true
SELECT element_at(prefix_scan(sequence(1, 5000)), -1), size(prefix_scan(sequence(1, 129))), prefix_scan(NULL);
--> 12502500 | 129 | NULL

-- Overflow is an error exactly where the plain loop has one.
SELECT prefix_scan(array(-9223372036854775807L, 9223372036854775807L, 9223372036854775807L));
--> [-9223372036854775807,0,9223372036854775807]
SELECT prefix_scan(array(9223372036854775807L, 1L, -1L));
--ansi> error: ARITHMETIC_OVERFLOW ... prefix_scan
--legacy> [9223372036854775807,-9223372036854775808,9223372036854775807]
SELECT prefix_scan(array(99999999999999999999999999999999999999, 1))[1];
--ansi> error: ARITHMETIC_OVERFLOW
--legacy> NULL

-- The window form.
SELECT t, prefix_scan(x) OVER w, prefix_scan(x, 'fill', reverse => true) OVER w, lag(x) OVER w
FROM VALUES (1, 2), (2, NULL), (3, 4) t(t, x) WINDOW w AS (ORDER BY t);
--> 1 | 2 | 2 | NULL
--> 2 | 2 | 4 | 2
--> 3 | 6 | 4 | NULL
SELECT k, prefix_scan(0.5 * p, weight => 0.5, initial => p) OVER (PARTITION BY k ORDER BY d) FROM VALUES ('a', 1, 8), ('a', 2, 4), ('b', 1, 2) t(k, d, p);
--> a | 8.0
--> a | 6.0
--> b | 2.0
SELECT prefix_scan(1, weight => t - lag(t) OVER (ORDER BY t)) OVER (ORDER BY t) FROM VALUES (1), (3), (6) t(t);
--> 1
--> 3
--> 10
SELECT prefix_scan(a, 'fill') OVER (ORDER BY t), prefix_scan(m, 'fill') OVER (ORDER BY t) FROM VALUES (1, array(1), map('k', 1)), (2, NULL, NULL) t(t, a, m) /* extension */;
--> [1] | {"k":1}
--> [1] | {"k":1}
SELECT prefix_scan(1) OVER (ORDER BY id > 9) FROM range(3);
--> 1
--> 2
--> 3
SELECT * FROM (SELECT id, prefix_scan(sum(id)) OVER (ORDER BY id) AS total FROM range(5) GROUP BY id) WHERE id = 3;
--> 3 | 6
SELECT prefix_scan(id) OVER (ORDER BY id) FROM range(9) WHERE id < 0;

-- Errors.
SELECT prefix_scan(id) FROM range(3);
--> error: prefix_scan ... needs an OVER clause
SELECT prefix_scan(id) OVER (PARTITION BY id) FROM range(3);
--> error: prefix_scan ... needs an ORDER BY clause
SELECT prefix_scan(id) OVER (ORDER BY id ROWS 2 PRECEDING) FROM range(3);
--> error: The frame must be from UNBOUNDED PRECEDING to CURRENT ROW
SELECT prefix_scan(id, floor => id, cap => 1) OVER (ORDER BY id) FROM range(3);
--> error: `floor` must not be above `cap`
SELECT prefix_scan(array(1, 2), weight => array(1));
--> error: `prefix_scan` ... `weight` must have the length of `x`, 2, but got 1
SELECT prefix_scan(array(1, 2), weight => 1, reset => array(true));
--> error: `reset` must have the length
SELECT prefix_scan(array(1), floor => 2, cap => 1);
--> error: `floor` must not be above `cap`, 1, but got 2
SELECT prefix_scan(array(1), 'max', weight => 2);
--> error: need `op` to be 'sum'
SELECT prefix_scan(array(1), weight => 2, floor => 0);
--> error: cannot be combined
SELECT prefix_scan(array(1), 'mean');
--> error: INVALID_ARG_VALUE ... 'mean'
SELECT prefix_scan(array('a'));
--> error: UNEXPECTED_INPUT_TYPE ... `x`
SELECT prefix_scan(array(1), 'max', initial => 0.5);
--> error: UNEXPECTED_INPUT_TYPE ... `initial`
SELECT prefix_scan(array(1), wieght => 2);
--> error: UNRECOGNIZED_PARAMETER_NAME ... `weight`

-- Values carry over empty partitions, and in the order of the steps however the rows are split.
SELECT prefix_scan(x) OVER (ORDER BY id), prefix_scan(x, 'product') OVER (ORDER BY id)
FROM (SELECT id, least(id + 2, 4) AS x FROM range(0, 8, 1, 4) WHERE id IN (0, 1, 7));
--> 2 | 2
--> 5 | 6
--> 9 | 24
SELECT id, prefix_scan(array(1, 4, 2, 7, 1)[int(id)], weight => array(9, 2, 3, 0, 5)[int(id)]) OVER (ORDER BY id) FROM range(0, 5, 1, 3);
--> 0 | 1
--> 1 | 6
--> 2 | 20
--> 3 | 7
--> 4 | 36
