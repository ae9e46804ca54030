-- Seeded results are part of the contract: these never change.
SELECT shuffle_index(0, 1000, 42), shuffle_index(9223372036854775806, 9223372036854775807, -1), shuffle_sample(1000, 3, 42, key => 7), shuffle_sample(10, 4, 42, key => 'a');
--> 498 | 2825636097899123151 | [993,968,534] | [3,6,5,0]
SELECT shuffle_sample(100, 2, 5) FROM range(0, 3, 1, 2);
--> [11,19]
--> [20,69]
--> [55,51]

SELECT sort_array(shuffle_sample(n, 5, 1)) FROM VALUES (0), (1), (3), (NULL) t(n);
--> []
--> [0]
--> [0,1,2]
--> NULL
SELECT shuffle_sample(9, 0), shuffle_sample(9, 1, NULL), sort_array(shuffle_sample(array('x', NULL, 'x'), 2147483648)), shuffle_index(NULL, 3, 1);
--> [] | NULL | [null,"x","x"] | NULL
SELECT size(array_distinct(s)), array_min(s) >= 0, array_max(s) BETWEEN 4294967296 AND 1099511627775 FROM (SELECT shuffle_sample(1099511627776, 6, 3) AS s);
--> 6 | true | true
SELECT sort_array(shuffle_sample(8, 5, exclude => array(1, 4, 6))), sort_array(shuffle_sample(array('a', 'b', 'c', 'b'), 9, exclude => array('b', NULL)));
--> [0,2,3,5,7] | ["a","c"]
SELECT shuffle_sample(array(map(1, 2)), 1), shuffle_sample(2, 5, exclude => array(0, 1, 1, 7, -1, NULL));
--> [{1:2}] | []

-- What a draw depends on.
SELECT count(DISTINCT shuffle_sample(1000000, 3, 7, key => id % 4)), count(DISTINCT shuffle_sample(1000000, 3, id % 5)) FROM range(0, 40, 1, 3);
--> 4 | 5
SELECT count(DISTINCT a), count(DISTINCT b) FROM (SELECT shuffle_sample(1000000, 3, 7) AS a, shuffle_sample(1000000, 3) AS b FROM range(0, 40, 1, 3));
--> 40 | 40
SELECT shuffle_sample(999, 3, 1, key => 5Y) = shuffle_sample(999, 3, 1, key => 5L), shuffle_sample(999, 3, 1, key => (1, 'a')) = shuffle_sample(999, 3, 1, key => (1, 'b'));
--> true | false
SELECT count(*), count(DISTINCT x) FROM range(3) LATERAL VIEW explode(shuffle_sample(1000000, 4, 2)) AS x;
--> 12 | 12

SELECT count(DISTINCT id), max(id), max(pos), every(id = shuffle_index(pos, 5000, 9)) FROM shuffle_sample(5000, 9999, 9);
--> 5000 | 4999 | 4999 | true
SELECT count(*) FROM shuffle_sample(9223372036854775807, 3);
--> 3

-- Tables.
WITH t AS (SELECT id, if(id < 2, 'p', 'q') AS g FROM range(11))
SELECT g, count(DISTINCT id) FROM shuffle_sample(TABLE(t), 4, 1, per => 'g') GROUP BY g;
--> p | 2
--> q | 4
SELECT (SELECT count(*) FROM shuffle_sample(TABLE(SELECT * FROM range(5)), 9)), (SELECT count(*) FROM shuffle_sample(TABLE(SELECT * FROM range(5)), 0, key => 'id'));
--> 5 | 0
SELECT count(*) FROM shuffle_sample(TABLE(SELECT id % 3 AS `a,b`, named_struct('f', id div 3) AS s FROM range(9)), 4, key => '`A,B`, s.f');
--> 4
SELECT * FROM shuffle_sample(TABLE(SELECT * FROM range(0, 100, 1, 3)), 2, 42);
--> 52
--> 71
SELECT * FROM shuffle_sample(TABLE(SELECT * FROM range(100)), 2, 42, key => 'id');
--> 14
--> 63

-- Errors.
SELECT * FROM shuffle_sample(TABLE(SELECT 7 AS id FROM range(2)), 1, key => 'id');
--> error: `key` must be unique, but got 7 twice
SELECT * FROM shuffle_sample(TABLE(SELECT * FROM range(2)), 1, per => 'idd');
--> error: `per` names no column 'idd' among [id]
SELECT * FROM shuffle_sample(9, 1, per => 'id');
--> error: need a TABLE argument
SELECT shuffle_sample(5, -1);
--> error: VALUE_OUT_OF_RANGE ... `k` ... current value = -1
SELECT * FROM shuffle_sample(5, -1);
--> error: VALUE_OUT_OF_RANGE ... `k`
SELECT shuffle_sample(1000000000000, 1000000000);
--> error: VALUE_OUT_OF_RANGE ... 16777216
SELECT shuffle_sample(id + 1000000000000, 1000000000) FROM range(1);
--> error: `k` must be at most 16777216
SELECT shuffle_sample(id - 1, 2) FROM range(1);
--> error: `shuffle_sample` ... `n` must not be negative, but got -1
SELECT shuffle_sample(5, id) FROM range(1);
--> error: NON_FOLDABLE_INPUT ... `k`
SELECT shuffle_sample('five', 1);
--> error: UNEXPECTED_INPUT_TYPE ... `n`
SELECT shuffle_index(id, 3, 1) FROM range(4);
--> error: `shuffle_index` ... `i` must be in [0, 3), but got 3

-- Long lists of exclusions go through a table.
SELECT sort_array(shuffle_sample(array(1, NULL, 30, 0, 20), 9, exclude => sequence(0, 20)));
--> [null,30]
