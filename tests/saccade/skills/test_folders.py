"""Reading a skill's folder."""

from saccade.skills.folders import load_skills


def test_a_skill_as_people_write_it(tmp_path):
    (tmp_path / "Bus").mkdir()
    text = "\ufeff\n---\nName: Read Bus_Number\ndescription: Use when: bus #9\n---\nLook.\n"
    (tmp_path / "Bus/skill.md").write_bytes(text.replace("\n", "\r\n").encode())
    (read,) = load_skills(tmp_path)
    assert (read.name, read.description, read.body) == (
        "read-bus-number",
        "Use when: bus #9",
        "Look.",
    )
