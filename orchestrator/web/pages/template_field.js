// A text area that marks {placeholders} as they are typed. Vue interpolates the text, so it is never markup.
const TOKEN = /(\{\{|\}\}|\{[\p{L}_][\p{L}\p{N}_]*\})/u;

export default {
  template: `
    <label class="template-field">
      <span class="caption">{{ label }}</span>
      <span class="box">
        <span class="backdrop" aria-hidden="true"><span v-for="(part, index) in parts"
          :class="{ placeholder: index % 2 && part.length > 2 }">{{ part }}</span>&#8203;</span>
        <textarea :value="text" :aria-label="label" :placeholder="example" :readonly="readonly" spellcheck="false"
          @input="typed"></textarea>
      </span>
    </label>`,
  props: { value: String, label: String, example: String, readonly: Boolean },
  emits: ["update:value"],
  data() {
    return { text: this.value };
  },
  computed: {
    parts() {
      return this.text.split(TOKEN);
    },
  },
  methods: {
    typed(event) {
      this.text = event.target.value;
      this.$emit("update:value", this.text);
    },
  },
};
