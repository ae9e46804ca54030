-- Ties go to the lower index.
SELECT approx_topk(array(3, 8, 8, 1, 8, 8), 2, recall_target => 1.0).index, approx_topk(array(3, 1, 1), 1, largest => false);
--> [1,2] | [{"value":1,"index":1}]
SELECT approx_topk(a, 3).index FROM VALUES (array(1d, double('NaN'), NULL, double('inf'))), (array(double('-0.0'), 0d)), (array(NULL)), (array()), (NULL) t(a);
--> [1,3,0]
--> [0,1]
--> []
--> []
--> NULL
SELECT approx_topk(array('b', 'c', 'a'), 2).value, approx_topk(array(1.5, 2.5), 1).value, approx_topk(array(DATE'2020-01-01', DATE'2021-01-01'), 1).value, approx_topk(array(false, true), 1).index;
--> ["c","b"] | [2.5] | [2021-01-01] | [1]
SELECT approx_topk(NULL, 1);
--> NULL

-- Bins.
SELECT size(approx_topk(sequence(1, 10000), 10, aggregate_to_topk => false)), approx_topk_size(10000, 10, 0.95, rank => 2).size;
--> 384 | 384
SELECT size(approx_topk(sequence(1, 10000), 500, 0.01, aggregate_to_topk => false)), approx_topk(array(5, NULL, 7), 1, aggregate_to_topk => false).index;
--> 500 | [0,2]
SELECT approx_topk_size(n, 10, 0.95), approx_topk_size(n, 10, 1.0).size FROM VALUES (1000), (1000000), (NULL) t(n);
--> {"size":1000,"log2_reduction":0} | 1000
--> {"size":2048,"log2_reduction":9} | 1000000
--> NULL | NULL

-- The aggregate.
SELECT g, approx_topk(s, 2, payload => p) FROM VALUES ('a', 1, 'x'), ('a', 2, 'z'), ('a', 2, NULL), ('b', NULL, 'y') t(g, s, p) GROUP BY g;
--> a | [{"value":2,"payload":null},{"value":2,"payload":"z"}]
--> b | []
SELECT approx_topk(score => id, k => 2, largest => false).value FROM range(9);
--> [0,1]
SELECT approx_topk(id, 2) FROM range(9) WHERE id < 0;
--> []
SELECT id, approx_topk(id % 3, 2, payload => map('id', id)) OVER (ORDER BY id ROWS BETWEEN CURRENT ROW AND 1 FOLLOWING).value FROM range(2, 5);
--> 2 | [2,0]
--> 3 | [1,0]
--> 4 | [1]
SELECT approx_topk(id, 1) FILTER (WHERE id < 5).value FROM range(9);
--> [4]

-- Errors.
SELECT approx_topk(array(1), 1, payload => 1);
--> error: take no `payload`
SELECT approx_topk(id, -1) FROM range(3);
--> error: VALUE_OUT_OF_RANGE ... `k`
SELECT approx_topk(array(1), 0);
--> error: VALUE_OUT_OF_RANGE ... `k` ... current value = 0
SELECT approx_topk(array(1), NULL);
--> error: UNEXPECTED_NULL ... `k`
SELECT approx_topk(array(1), 1.5);
--> error: UNEXPECTED_INPUT_TYPE ... `k`
SELECT approx_topk(array(1), 1, recall_target => 0);
--> error: VALUE_OUT_OF_RANGE ... `recall_target` ... (0, 1]
SELECT approx_topk(array(1), 1, recall_target => 1.01);
--> error: VALUE_OUT_OF_RANGE ... 1.01
SELECT approx_topk(array(map(1, 1)), 1);
--> error: UNEXPECTED_INPUT_TYPE ... `scores`
SELECT approx_topk_size(100, 1, 0.9, input_size_override => 99);
--> error: `approx_topk_size` ... `input_size_override` must be at least n = 100, but got 99
SELECT approx_topk_size(100, 1, 2);
--> error: `recall_target` must be in (0, 1]
