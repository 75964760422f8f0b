import pytest
from hypothesis import given
from hypothesis import strategies as st

from ideameter.scoring.splitting import split_ideas

IDEAS = ["a door stop", "Blumen, Kräuter", "做书签", "heat it to 4.5 degrees", "x-ray", "Is it hot?"]
NUMBERINGS = ["{}. ", "{}.", "{}) ", "({}) ", "（{}）", "{}、", "{}: ", "{}.) "]


@pytest.mark.parametrize(
    ("response", "ideas"),
    [
        ("sun\r\n\r\n  heater \nlamps\u2028stove", ["sun", "heater", "lamps", "stove"]),
        ("阳光；暖气┋人多;电灯；", ["阳光", "暖气", "人多", "电灯"]),
        ("1. sun, 2. heater, 3. lamps", ["sun", "heater", "lamps"]),
        ("1、阳光2、暖气3、人多", ["阳光", "暖气", "人多"]),
        ("①阳光②暖气", ["阳光", "暖气"]),
        ("一、阳光 二、暖气\n十一、人多", ["阳光", "暖气", "人多"]),
        ("（一）阳光（二）暖气", ["阳光", "暖气"]),
        ("a) sun b) heater", ["sun", "heater"]),
        ("sun 2. heater 3. lamps", ["sun", "heater", "lamps"]),
        ("Ideas: 1. sun 2. heater", ["Ideas:", "sun", "heater"]),
        ("3. lamps", ["lamps"]),
        ("1. sun\n2.\n3.", ["sun"]),
        (
            "- sun\n-heater\n* lamps\n• stove • oven\n-> tea",
            ["sun", "heater", "lamps", "stove", "oven", "tea"],
        ),
        ("- sun - heater - lamps", ["sun", "heater", "lamps"]),
        ("doorstop; weapon; paperweight;", ["doorstop", "weapon", "paperweight"]),
        ("doorstop;weapon", ["doorstop", "weapon"]),
        ("the heating is on; more children came", ["the heating is on", "more children came"]),
        ("1. Heizung\n2. Klasse ist größer", ["Heizung", "Klasse ist größer"]),
        ("1. Weltkrieg\n2. Weltkrieg", ["1. Weltkrieg", "2. Weltkrieg"]),
        ("1. Umzug in den 2. Stock 2. Heizung", ["Umzug in den 2. Stock", "Heizung"]),
        ("1. 4. Klasse\n2. Sonne", ["4. Klasse", "Sonne"]),
        ("1) phone (needs 2) 2) vase", ["phone (needs 2)", "vase"]),
        ("1. 3 more heaters 2. 20 more kids", ["3 more heaters", "20 more kids"]),
        ("1、3个轮子 2、车灯", ["3个轮子", "车灯"]),
        ("- -5 degrees outside", ["-5 degrees outside"]),
        (" \n\t", []),
    ],
)
def test_lists_are_split_and_their_markers_removed(response, ideas):
    assert split_ideas(response) == ideas


@pytest.mark.parametrize(
    "response",
    [
        "lights, a bell and a basket",
        "车灯、车铃，还有车筐",
        "1.5 litres of water",
        "4. Klasse",
        "1. Weltkrieg",
        "19. Jahrhundert",
        "2000. That year was cold",
        "10:30 is warmer than 8:00",
        "-5 degrees",
        "+4 degrees",
        "> 30 children",
        "*very* hot",
        "E. coli",
        "a doorstop - it is heavy",
        "rate them from 1 to 2. Then compare",
        "To test it I would 1. catch birds 2. talk to them 3. watch",
        "实验步骤是①浇水②晒太阳",
        "一、二年级的学生",
        "1、2个轮子",
        "the lake lies in the shade of a mountain; the other one gets sun all day",
        "throw them in a pool; they sink",
        "mix sources (sun; wind)",
        "als Hut ;-)",
        "salt &amp; pepper",
        "the ice would me;t",
        "asdf;lkj",
    ],
)
def test_one_idea_stays_whole(response):
    assert split_ideas(response) == [response]


@given(
    st.lists(st.sampled_from(IDEAS), min_size=1, max_size=15),
    st.sampled_from(NUMBERINGS),
    st.sampled_from([" ", "\n", "；", "; ", "┋"]),
)
def test_a_numbered_list_gives_back_its_entries(ideas, numbering, separator):
    assert split_ideas(separator.join(numbering.format(n) + idea for n, idea in enumerate(ideas, 1))) == ideas


@given(st.text("xyz光 \n12.)(;；-*•①一、,") | st.text())
def test_ideas_are_stretches_of_the_response_in_order(response):
    position = 0
    for idea in split_ideas(response):
        assert idea and idea == idea.strip()
        position = response.index(idea, position) + len(idea)


@given(st.text("xyz光 \n12.)(;；-*•①一、,"))
def test_no_word_is_lost(response):
    kept = "".join(split_ideas(response))
    assert [letter for letter in kept if letter in "xyz光"] == [
        letter for letter in response if letter in "xyz光"
    ]
